package rebuild

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/state"
)

// rests says how long after a failed or cancelled automatic run the next is requested, unless `wait` is waiting.
var rests = map[state.Phase]time.Duration{state.Failed: time.Minute, state.Cancelled: time.Hour}

// need is the indexes of one store that must be rebuilt and have no run coming. Store 0 stands for
// the shared ones.
type need struct {
	store int64
	kinds []event.Kind
	why   string
}

// requestNeeded queues one rebuild for all the stores that need the same types rebuilt. Those whose last one failed
// get one each instead, so that a store that needs --force holds up no other.
func (s *Supervisor) requestNeeded(ctx context.Context, v overview, asked bool) error {
	needs, recent, err := s.readNeeds(ctx, v)
	if err != nil || len(needs) == 0 {
		return err
	}
	now, err := s.DB.Now(ctx)
	if err != nil {
		return err
	}

	var together [][]need
	var alone []need
	for _, n := range needs {
		var last state.Run
		if i := slices.IndexFunc(recent, func(run state.Run) bool { return rebuilds(run, state.AliasKey{Kind: n.kinds[0], Store: n.store}) }); i >= 0 && recent[i].IsNeeded() {
			last = recent[i]
		}
		rest, endedShort := rests[last.Phase]
		switch {
		case !endedShort:
			i := slices.IndexFunc(together, func(same []need) bool { return slices.Equal(same[0].kinds, n.kinds) })
			if i < 0 {
				i, together = len(together), append(together, nil)
			}
			together[i] = append(together[i], n)
		case asked || now.Sub(*last.EndedAt) > rest || last.Phase == state.Failed && len(last.Stores) > 1:
			alone = append(alone, n)
		}
	}
	for _, group := range append(slices.Collect(slices.Chunk(alone, 1)), together...) {
		if err := s.request(ctx, v, group); err != nil {
			return err
		}
	}
	return nil
}

// readNeeds returns what needs a rebuild and, if anything does, the recent runs.
func (s *Supervisor) readNeeds(ctx context.Context, v overview) (needs []need, recent []state.Run, err error) {
	const remembered = 500
	customColumns := map[event.Kind]string{}
	for _, kind := range index.Kinds() {
		// A query that does not run just now is reported by the consumers, and must hold up no other rebuild.
		if columns, err := s.Builder.CustomColumns(ctx, s.DB, kind); err == nil {
			customColumns[kind] = columns
		}
	}
	// In one snapshot, a run shows either as queued or by its incoming indexes.
	err = s.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		unfinished, err := state.UnfinishedRuns(ctx, snap)
		if err != nil {
			return err
		}
		if v.targets, err = state.Targets(ctx, snap); err != nil {
			return err
		}
		if needs = s.needs(v, unfinished, customColumns); len(needs) > 0 {
			recent, err = state.RecentRuns(ctx, snap, remembered)
		}
		return err
	})
	return needs, recent, err
}

func (s *Supervisor) request(ctx context.Context, v overview, needs []need) error {
	firstBuild := len(v.targets) == 0
	request := state.RunRequest{Operation: state.Rebuild, Stores: []int64{}, Reason: needs[0].why, Automatic: true, TakeOver: s.TakeOver && firstBuild}
	for _, n := range needs {
		if n.store != 0 {
			request.Stores = append(request.Stores, n.store)
		}
	}
	if slices.ContainsFunc(index.Types, func(t *index.Type) bool { return !t.Shared && !slices.Contains(needs[0].kinds, t.Kind) }) {
		request.Kinds = needs[0].kinds
	}
	_, err := state.RequestRun(ctx, s.DB, request)
	return err
}

// rebuilds reports whether a run replaces the index behind an alias. Every rebuild replaces the shared ones.
func rebuilds(run state.Run, key state.AliasKey) bool {
	return run.Operation == state.Rebuild && (key.Shared() || covers(run.Stores, key.Store) && covers(run.Kinds, key.Kind))
}

// needs lists the stores that need a rebuild. Every rebuild replaces the shared indexes, so those are listed only alone.
func (s *Supervisor) needs(v overview, unfinished []state.Run, customColumns map[event.Kind]string) []need {
	var needs []need
	add := func(key state.AliasKey, why string, counts func(state.Run) bool) {
		if why == "" || slices.ContainsFunc(unfinished, func(run state.Run) bool { return rebuilds(run, key) && counts(run) }) {
			return
		}
		i := slices.IndexFunc(needs, func(n need) bool { return n.store == key.Store })
		if i < 0 {
			i, needs = len(needs), append(needs, need{store: key.Store, why: why})
		}
		needs[i].kinds = append(needs[i].kinds, key.Kind)
	}
	for _, key := range v.keys(nil) {
		// Only a queued run will mend it. Once a run has started, whyNeeded judges by that run's incoming index.
		add(key, s.whyNeeded(v, key, customColumns), func(run state.Run) bool { return run.Phase == state.Queued })
	}
	for _, t := range v.retired(nil) {
		add(t.AliasKey, "a store is no longer indexed", func(state.Run) bool { return true })
	}
	if len(needs) > 1 {
		return slices.DeleteFunc(needs, func(n need) bool { return n.store == 0 })
	}
	return needs
}

// whyNeeded says why an alias needs a rebuild, or returns "". It judges by the incoming index if there is one.
func (s *Supervisor) whyNeeded(v overview, key state.AliasKey, customColumns map[event.Kind]string) string {
	for _, stage := range []state.TargetState{state.Incoming, state.Serving} {
		t, ok := v.find(key, stage)
		if !ok {
			continue
		}
		if columns, known := customColumns[key.Kind]; known && columns != t.CustomColumns {
			return cmp.Or(s.Builder.Outdated(t), "a column of the custom fields has changed its type")
		}
		return s.Builder.Outdated(t)
	}
	return "an index is missing"
}
