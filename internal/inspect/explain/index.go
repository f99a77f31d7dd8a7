package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/control/verify"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql/state"
)

func (f *facts) serving(kind event.Kind, store int64) *state.Target {
	at := slices.IndexFunc(f.targets, func(t state.Target) bool { return t.State == state.Serving && t.AliasKey == index.KeyOf(kind, store) })
	if at < 0 {
		return nil
	}
	return &f.targets[at]
}

func (e *explainer) compare(ctx context.Context, f *facts, s *Store) error {
	if e.aliased == nil {
		e.askEngine(ctx, func(ctx context.Context) (err error) {
			e.aliased, err = e.Engine.Aliases(ctx, e.Env)
			return err
		})
	}
	target := f.serving(f.Kind, s.ID)
	if target == nil || e.engineErr == nil && len(e.aliased[s.Alias]) == 0 {
		return e.noteNoIndex(ctx, s, index.KeyOf(f.Kind, s.ID))
	}
	// To show an entry, the Query API also needs the store, contract and URL indexes.
	for _, kind := range []event.Kind{index.Store, index.Contract, index.URL} {
		if key := index.KeyOf(kind, s.ID); e.engineErr == nil && len(e.aliased[key.Alias(e.Env)]) == 0 {
			if err := e.noteNoIndex(ctx, s, key); err != nil {
				return err
			}
		}
	}
	s.Index = target.Name
	if why := e.Builder.Outdated(*target); why != "" {
		s.Reasons.add(RebuildOwed, "%s awaits a rebuild: %s", s.Identifier, why)
	}
	var ids []string
	for _, d := range s.Documents {
		ids = append(ids, d.ID)
	}
	stored, ok := e.getDocuments(ctx, s.Index, ids)
	if !ok {
		return nil
	}
	served := slices.Contains(e.aliased[s.Alias], s.Index)
	if !served {
		s.Reasons.add(AliasElsewhere, "searches of %s go to an index that tidelta does not keep: see `tidelta status`", s.Identifier).
			detail("%s leads to %s", s.Alias, strings.Join(e.aliased[s.Alias], ", "))
	}
	for i, built := range f.built[s.ID] {
		d, source := &s.Documents[i], stored[i].Source
		finding := verify.Compare(built, source)
		d.Compared, d.Problem = true, finding.Problem
		d.Searchable = served && displayable(source) && !d.Reasons.has(OutOfDates, OutOfRange)
		for _, field := range finding.Fields {
			d.Differences = append(d.Differences, newDifference(field, valueAt(built.Body, field), valueAt(source, field)))
		}
		if f.ownership == nil && source != nil {
			was := index.Of(f.Kind).MatchOf(source)
			f.Name = cmp.Or(was.Identifier, f.Name)
			f.names[f.Kind][f.ID] = was.Name
		}
	}
	return nil
}

func (e *explainer) getDocuments(ctx context.Context, name string, ids []string) (stored []search.Stored, ok bool) {
	ok = e.askEngine(ctx, func(ctx context.Context) (err error) {
		stored, err = e.Engine.Get(ctx, name, ids)
		return err
	})
	return stored, ok
}

func (e *explainer) noteNoIndex(ctx context.Context, s *Store, key state.AliasKey) error {
	runs, err := state.UnfinishedRuns(ctx, e.DB)
	s.Reasons.add(NoIndex, "%s has no %s index, so the calls that need it fail", s.Identifier, key.Kind).detail("%s", key.Alias(e.Env))
	if !slices.ContainsFunc(runs, func(run state.Run) bool { return run.Rebuilds(key.Store) }) {
		s.Reasons.add(Blocked, "no rebuild is under way: run `tidelta rebuild --store %d`", s.ID)
	}
	return err
}

func displayable(document []byte) bool { return string(valueAt(document, "displayable")) == "true" }

func valueAt(value json.RawMessage, path string) json.RawMessage {
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		if json.Unmarshal(value, &members) != nil || members[name] == nil {
			return json.RawMessage("null")
		}
		value = members[name]
	}
	return value
}
