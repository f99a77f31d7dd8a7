package rebuild

import (
	"context"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// rests says how long after an automatic run that ended short the next is asked for, unless `wait` is waiting.
var rests = map[sql.Phase]time.Duration{sql.Failed: time.Minute, sql.Cancelled: time.Hour}

// debt is a slot that needs a rebuild and has none coming.
type debt struct {
	sql.Slot
	why string
}

// requestOwed queues one rebuild for all the stores that are owed one. Those whose last one failed
// get one each instead, so that a store that needs --force holds up no other.
func (s *Supervisor) requestOwed(ctx context.Context, v survey, asked bool) error {
	const remembered = 500
	unfinished, err := s.DB.UnfinishedRuns(ctx)
	if err != nil {
		return err
	}
	debts := s.debts(v, unfinished)
	if len(debts) == 0 {
		return nil
	}
	recent, err := s.DB.RecentRuns(ctx, remembered)
	if err != nil {
		return err
	}
	now, err := s.DB.Now(ctx)
	if err != nil {
		return err
	}

	var together, alone []debt
	for _, d := range debts {
		var last sql.Run
		if i := slices.IndexFunc(recent, func(run sql.Run) bool { return rebuilds(run, d.Slot) }); i >= 0 && recent[i].Automatic {
			last = recent[i]
		}
		rest, endedShort := rests[last.Phase]
		switch {
		case !endedShort:
			together = append(together, d)
		case asked || now.Sub(*last.EndedAt) > rest || last.Phase == sql.Failed && len(last.Stores) > 1:
			alone = append(alone, d)
		}
	}
	for _, d := range alone {
		if err := s.request(ctx, v, d); err != nil {
			return err
		}
	}
	return s.request(ctx, v, together...)
}

func (s *Supervisor) request(ctx context.Context, v survey, debts ...debt) error {
	if len(debts) == 0 {
		return nil
	}
	firstBuild := len(v.targets) == 0
	request := sql.RunRequest{Operation: sql.Rebuild, Stores: []int64{}, Reason: debts[0].why, Automatic: true, TakeOver: s.TakeOver && firstBuild}
	for _, d := range debts {
		if d.Kind != event.Store {
			request.Stores = append(request.Stores, d.Store)
		}
	}
	_, err := s.DB.RequestRun(ctx, request)
	return err
}

// rebuilds reports whether a run replaces a slot's index. Every rebuild replaces the index of stores.
func rebuilds(run sql.Run, slot sql.Slot) bool {
	return run.Operation == sql.Rebuild && (slot.Kind == event.Store || covers(run.Stores, slot.Store))
}

// debts has one for each store that is owed a rebuild, or else one for the index of stores if that is.
func (s *Supervisor) debts(v survey, unfinished []sql.Run) []debt {
	var debts, shared []debt
	owe := func(slot sql.Slot, why string, counts func(sql.Run) bool) {
		switch {
		case why == "" || slices.ContainsFunc(unfinished, func(run sql.Run) bool { return rebuilds(run, slot) && counts(run) }):
		case slot.Kind == event.Store:
			shared = []debt{{slot, why}}
		case !slices.ContainsFunc(debts, func(d debt) bool { return d.Store == slot.Store }):
			debts = append(debts, debt{slot, why})
		}
	}
	for _, slot := range v.slots(nil) {
		// A run that has started speaks through its incoming index.
		owe(slot, s.whyOwed(v, slot), func(run sql.Run) bool { return run.Phase == sql.Queued })
	}
	for _, t := range v.retired(nil) {
		owe(t.Slot, "a store is no longer indexed", func(sql.Run) bool { return true })
	}
	if len(debts) == 0 {
		return shared
	}
	return debts
}

// whyOwed judges a slot by the index that is on its way, if there is one.
func (s *Supervisor) whyOwed(v survey, slot sql.Slot) string {
	for _, state := range []sql.TargetState{sql.Incoming, sql.Serving} {
		if t, ok := v.find(slot, state); ok {
			return s.Builder.Outdated(t)
		}
	}
	return "an index is missing"
}
