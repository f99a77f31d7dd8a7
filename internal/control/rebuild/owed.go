package rebuild

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/sql/state"
)

// rests says how long after an automatic run that ended short the next is asked for, unless `wait` is waiting.
var rests = map[state.Phase]time.Duration{state.Failed: time.Minute, state.Cancelled: time.Hour}

// debt is the indexes of one store that need a rebuild and have none coming. Store 0 stands for
// the shared ones.
type debt struct {
	store int64
	kinds []event.Kind
	why   string
}

// requestOwed queues one rebuild for all the stores that are owed the same types. Those whose last one failed
// get one each instead, so that a store that needs --force holds up no other.
func (s *Supervisor) requestOwed(ctx context.Context, v overview, asked bool) error {
	const remembered = 500
	unfinished, err := state.UnfinishedRuns(ctx, s.DB)
	if err != nil {
		return err
	}
	customColumns := map[event.Kind]string{}
	for _, kind := range index.Kinds() {
		// A query that does not run just now is reported by the consumers, and must hold up no other rebuild.
		if columns, err := s.Builder.CustomColumns(ctx, s.DB, kind); err == nil {
			customColumns[kind] = columns
		}
	}
	debts := s.debts(v, unfinished, customColumns)
	if len(debts) == 0 {
		return nil
	}
	recent, err := state.RecentRuns(ctx, s.DB, remembered)
	if err != nil {
		return err
	}
	now, err := s.DB.Now(ctx)
	if err != nil {
		return err
	}

	var together [][]debt
	var alone []debt
	for _, d := range debts {
		var last state.Run
		if i := slices.IndexFunc(recent, func(run state.Run) bool { return rebuilds(run, state.AliasKey{Kind: d.kinds[0], Store: d.store}) }); i >= 0 && recent[i].Automatic {
			last = recent[i]
		}
		rest, endedShort := rests[last.Phase]
		switch {
		case !endedShort:
			i := slices.IndexFunc(together, func(same []debt) bool { return slices.Equal(same[0].kinds, d.kinds) })
			if i < 0 {
				i, together = len(together), append(together, nil)
			}
			together[i] = append(together[i], d)
		case asked || now.Sub(*last.EndedAt) > rest || last.Phase == state.Failed && len(last.Stores) > 1:
			alone = append(alone, d)
		}
	}
	for _, debts := range append(slices.Collect(slices.Chunk(alone, 1)), together...) {
		if err := s.request(ctx, v, debts); err != nil {
			return err
		}
	}
	return nil
}

func (s *Supervisor) request(ctx context.Context, v overview, debts []debt) error {
	firstBuild := len(v.targets) == 0
	request := state.RunRequest{Operation: state.Rebuild, Stores: []int64{}, Reason: debts[0].why, Automatic: true, TakeOver: s.TakeOver && firstBuild}
	for _, d := range debts {
		if d.store != 0 {
			request.Stores = append(request.Stores, d.store)
		}
	}
	if slices.ContainsFunc(index.Types, func(t *index.Type) bool { return !t.Shared && !slices.Contains(debts[0].kinds, t.Kind) }) {
		request.Kinds = debts[0].kinds
	}
	_, err := state.RequestRun(ctx, s.DB, request)
	return err
}

// rebuilds reports whether a run replaces the index behind an alias. Every rebuild replaces the shared ones.
func rebuilds(run state.Run, key state.AliasKey) bool {
	return run.Operation == state.Rebuild && (key.Shared() || covers(run.Stores, key.Store) && covers(run.Kinds, key.Kind))
}

// debts has one for each store that is owed a rebuild, or else one for the shared indexes if they are.
func (s *Supervisor) debts(v overview, unfinished []state.Run, customColumns map[event.Kind]string) []debt {
	var debts []debt
	owe := func(key state.AliasKey, why string, counts func(state.Run) bool) {
		if why == "" || slices.ContainsFunc(unfinished, func(run state.Run) bool { return rebuilds(run, key) && counts(run) }) {
			return
		}
		i := slices.IndexFunc(debts, func(d debt) bool { return d.store == key.Store })
		if i < 0 {
			i, debts = len(debts), append(debts, debt{store: key.Store, why: why})
		}
		debts[i].kinds = append(debts[i].kinds, key.Kind)
	}
	for _, key := range v.keys(nil) {
		// Only a queued run will mend it. Once a run has started, whyOwed judges by that run's incoming index.
		owe(key, s.whyOwed(v, key, customColumns), func(run state.Run) bool { return run.Phase == state.Queued })
	}
	for _, t := range v.retired(nil) {
		owe(t.AliasKey, "a store is no longer indexed", func(state.Run) bool { return true })
	}
	if len(debts) > 1 {
		return slices.DeleteFunc(debts, func(d debt) bool { return d.store == 0 })
	}
	return debts
}

// whyOwed judges an alias by the index that is on its way, if there is one.
func (s *Supervisor) whyOwed(v overview, key state.AliasKey, customColumns map[event.Kind]string) string {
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
