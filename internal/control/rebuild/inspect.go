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

// redPatience is how long changes may wait for an incoming index to get a lost shard back.
const redPatience = 20 * time.Second

// inspect finds the topics, indexes and aliases that something else has deleted or changed, and requests the
// rebuilds that are needed.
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
	// Both run even if one fails. An engine whose disk is full refuses the stamp, and deleting unused indexes is the cure.
	return cmp.Or(s.copyStamp(ctx, v), s.mend(ctx, v, asked))
}

func (s *Supervisor) mend(ctx context.Context, v overview, asked bool) error {
	for _, check := range []func(context.Context, *overview) error{s.checkHealth, s.checkAliases, s.deleteUnused} {
		if err := check(ctx, &v); err != nil {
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

// checkIndexes compares UUIDs, because a restore, or a write by an earlier release, makes a new index of the same name.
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
			if err := s.replaced(ctx, *v, t); err != nil {
				return err
			}
		}
	}
	if v.targets, err = state.Targets(ctx, s.DB); err != nil {
		return err
	}
	return state.KeepNotices(ctx, s.DB, state.NoticeFieldLimit, names)
}

// replaced deals with a target that is not the index that we made.
func (s *Supervisor) replaced(ctx context.Context, v overview, t state.Target) error {
	if t.State == state.Incoming {
		return state.FailRun(ctx, s.DB, t.Run, fmt.Errorf("its index %s was deleted", t.Name))
	}
	var meta search.Meta
	if _, exists := v.uuids[t.Name]; exists {
		var err error
		if meta, err = s.Engine.Meta(ctx, t.Name); err != nil {
			return err
		}
	}
	if meta.Installation != v.ID {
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

// checkHealth fails a run whose index has lost a shard while the serving one is whole. An incoming
// index has no replicas, and every change would wait for it until its node came back.
func (s *Supervisor) checkHealth(ctx context.Context, v *overview) error {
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
		if redSince[t.Name] = cmp.Or(s.redSince[t.Name], time.Now()); time.Since(redSince[t.Name]) > redPatience {
			if err := state.FailRun(ctx, s.DB, t.Run, fmt.Errorf("its index %s has lost a shard", t.Name)); err != nil {
				return err
			}
		}
	}
	s.redSince = redSince
	return nil
}

func (s *Supervisor) checkAliases(ctx context.Context, v *overview) (err error) {
	notices := map[string]string{}
	for _, t := range v.targets {
		alias := v.alias(t.AliasKey)
		incoming, _ := v.find(t.AliasKey, state.Incoming)
		switch holders := v.holders[alias]; {
		case t.State != state.Serving || slices.Equal(holders, []string{t.Name}):
		case slices.Contains(holders, incoming.Name): // a swap that a crash kept from being recorded
		case v.occupant(t.AliasKey) != "":
			notices[alias] = v.occupied(t.AliasKey)
		case len(holders) == 0 && (t.Shared() || v.indexes(t.Store)):
			err = s.move(ctx, search.Move{Alias: alias, To: []string{t.Name}})
		case len(holders) > 0 && t.StaleSince == nil && incoming.Name == "":
			err = state.MarkStale(ctx, s.DB, []int64{t.Store}, "the database or the engine was restored, and they disagree on the index behind "+alias)
		}
		if err != nil {
			return err
		}
	}
	if v.targets, err = state.Targets(ctx, s.DB); err != nil {
		return err
	}
	return state.SetNotices(ctx, s.DB, state.NoticeAlias, notices)
}

// deleteUnused removes our indexes that are no target and behind no alias: old ones, those of
// failed runs, and those that a late write brought back.
func (s *Supervisor) deleteUnused(ctx context.Context, v *overview) error {
	inUse := map[string]bool{}
	for _, t := range v.targets {
		inUse[t.Name] = true
	}
	for _, indexes := range v.holders {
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
