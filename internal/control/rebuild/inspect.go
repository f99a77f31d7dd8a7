package rebuild

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql/state"
)

// A run fails if an incoming index lacks a primary shard for longer than redPatience. Indexing is stalled until then.
const redPatience = 20 * time.Second

// The inspect method finds topics, indexes and aliases that others have deleted or changed, and requests the needed rebuilds.
func (s *Supervisor) inspect(ctx context.Context, asked bool) error {
	if err := s.checkSchema(ctx); err != nil {
		return err
	}
	if err := s.checkTopics(ctx); err != nil {
		return err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	v, err := s.readOverview(ctx)
	if err != nil {
		return err
	}
	if err := s.checkIndexes(ctx, &v); err != nil {
		return err
	}
	if err := s.checkRestore(ctx, &v); err != nil {
		return err
	}
	// Call mend even if copyStamp fails: the engine's disk may be full, and mend frees space by deleting unused indexes.
	return cmp.Or(s.copyStamp(ctx, v), s.mend(ctx, v, asked))
}

func (s *Supervisor) mend(ctx context.Context, v overview, asked bool) error {
	for _, check := range []func(context.Context, overview) error{s.checkHealth, s.checkAliases, s.deleteUnused} {
		if err := check(ctx, v); err != nil {
			return err
		}
	}
	return s.requestNeeded(ctx, v, asked)
}

func (s *Supervisor) checkTopics(ctx context.Context) error {
	ids, err := s.Kafka.EnsureTopics(ctx)
	if err != nil {
		return err
	}
	known, err := state.Topics(ctx, s.DB)
	if err != nil {
		return err
	}
	unchanged := 0
	for _, topic := range known {
		switch id, ours := ids[topic.Name]; {
		case id == topic.ID:
			unchanged++
		case ours:
			if err := state.MarkStale(ctx, s.DB, nil, "the Kafka topic "+topic.Name+" was deleted, with any events on it"); err != nil {
				return err
			}
		}
	}
	if unchanged == len(ids) {
		return nil
	}
	return state.RecordTopics(ctx, s.DB, ids)
}

// checkIndexes compares the indexes' UUIDs with the recorded ones. Names are not enough: a restored engine snapshot or a stray
// write can replace an index with another of the same name.
func (s *Supervisor) checkIndexes(ctx context.Context, v *overview) (err error) {
	var names []string
	for _, t := range v.targets {
		if err := index.CheckFormat(t); err != nil {
			return err
		}
		if err := s.Builder.CheckSettings(t); err != nil {
			if err := state.FailRun(ctx, s.DB, t.Run, err); err != nil {
				return err
			}
		}
		if t.Written() {
			names = append(names, t.Name)
		}
		if t.UUID != "" && t.UUID != v.uuids[t.Name] {
			if err := s.handleReplaced(ctx, *v, t); err != nil {
				return err
			}
		}
	}
	v.targets, err = state.Targets(ctx, s.DB)
	if err != nil {
		return err
	}
	return state.KeepNotices(ctx, s.DB, state.NoticeFieldLimit, names)
}

func (s *Supervisor) handleReplaced(ctx context.Context, v overview, t state.Target) error {
	if t.State == state.Incoming {
		return state.FailRun(ctx, s.DB, t.Run, fmt.Errorf("its index %s was deleted", t.Name))
	}
	var restored bool
	if _, exists := v.uuids[t.Name]; exists {
		meta, err := s.Engine.Meta(ctx, t.Name)
		if err != nil {
			return err
		}
		restored = meta.Installation == v.ID
	}
	if !restored {
		slog.Warn("an index was deleted", "index", t.Name)
		return state.ForgetTarget(ctx, s.DB, t)
	}
	if t.State == state.Serving {
		if err := state.MarkStale(ctx, s.DB, []int64{t.Store}, "the index was restored from a snapshot"); err != nil {
			return err
		}
	}
	return state.SetUUID(ctx, s.DB, t.Name, v.uuids[t.Name])
}

// checkHealth fails a run if its new index has lost a shard while the serving index is healthy. The new index has no
// replica to recover from, and consumers write every change to it, so indexing would otherwise stall.
func (s *Supervisor) checkHealth(ctx context.Context, v overview) error {
	if !slices.ContainsFunc(v.targets, func(t state.Target) bool { return t.State == state.Incoming }) {
		s.redSince = nil
		return nil
	}
	red, err := s.Engine.Red(ctx, search.IndexPrefix(s.Env)+"*")
	if err != nil {
		return err
	}
	redSince := map[string]time.Time{}
	for _, t := range v.targets {
		if serving, ok := v.find(t.AliasKey, state.Serving); !ok || t.State != state.Incoming || !red[t.Name] || red[serving.Name] {
			continue
		}
		redSince[t.Name] = cmp.Or(s.redSince[t.Name], time.Now())
		if time.Since(redSince[t.Name]) > redPatience {
			if err := state.FailRun(ctx, s.DB, t.Run, fmt.Errorf("its index %s has lost a shard", t.Name)); err != nil {
				return err
			}
		}
	}
	s.redSince = redSince
	return nil
}

func (s *Supervisor) checkAliases(ctx context.Context, v overview) (err error) {
	notices := map[string]string{}
	for _, t := range v.targets {
		alias := v.alias(t.AliasKey)
		incoming, _ := v.find(t.AliasKey, state.Incoming)
		switch behind := v.aliases[alias]; {
		case t.State != state.Serving || slices.Equal(behind, []string{t.Name}):
		case slices.Contains(behind, incoming.Name): // a run swapped the alias, but crashed before recording that
		case v.occupant(t.AliasKey) != "":
			notices[alias] = v.explainOccupant(t.AliasKey)
		case len(behind) == 0 && (t.Shared() || v.isIndexed(t.Store)):
			err = s.move(ctx, search.Move{Alias: alias, To: []string{t.Name}})
		case len(behind) > 0 && t.StaleSince == nil && incoming.Name == "":
			err = state.MarkStale(ctx, s.DB, []int64{t.Store}, "the database or the engine was restored, and they disagree on the index behind "+alias)
		}
		if err != nil {
			return err
		}
	}
	return state.SetNotices(ctx, s.DB, state.NoticeAlias, notices)
}

// deleteUnused deletes our indexes that have neither a record in the database nor an alias, such as those of a failed run.
func (s *Supervisor) deleteUnused(ctx context.Context, v overview) error {
	inUse := map[string]bool{}
	for _, t := range v.targets {
		inUse[t.Name] = true
	}
	for _, indexes := range v.aliases {
		for _, index := range indexes {
			inUse[index] = true
		}
	}
	for index := range v.uuids {
		if v.isOurs(index) && !inUse[index] {
			if err := s.Engine.DeleteIndex(ctx, index); err != nil {
				return err
			}
		}
	}
	return nil
}
