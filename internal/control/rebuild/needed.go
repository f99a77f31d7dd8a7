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

// An automatic rebuild that failed or was cancelled is requested again after a delay. `tidelta wait` skips the delay.
var retryDelays = map[state.Phase]time.Duration{
	state.Failed:    time.Minute, // the cause of the failure may be fixed soon
	state.Cancelled: time.Hour,   // an operator wants the engine left alone
}

// runsSearched is how many runs are read to find a store's last run. It is high, since a failing store adds a run every minute.
const runsSearched = 500

// A need lists the index types that must be rebuilt for one store. Store 0 stands for the indexes that all stores share.
type need struct {
	store int64
	kinds []event.Kind
	why   string
}

// requestNeeded queues the rebuilds that are needed. Stores that need the same index types share one run. A store whose
// last rebuild failed or was cancelled gets its own run, so that it cannot block the other stores.
func (s *Supervisor) requestNeeded(ctx context.Context, v overview, asked bool) error {
	needs, recent, err := s.readNeeds(ctx, v)
	if err != nil || len(needs) == 0 {
		return err
	}
	now, err := s.DB.Now(ctx)
	if err != nil {
		return err
	}

	var alone, together [][]need
	for _, n := range needs {
		var last state.Run
		if i := slices.IndexFunc(recent, func(run state.Run) bool { return rebuilds(run, state.AliasKey{Kind: n.kinds[0], Store: n.store}) }); i >= 0 && recent[i].IsNeeded() {
			last = recent[i]
		}
		delay, endedEarly := retryDelays[last.Phase]
		switch {
		case !endedEarly:
			i := slices.IndexFunc(together, func(same []need) bool { return slices.Equal(same[0].kinds, n.kinds) })
			if i < 0 {
				together = append(together, []need{n})
			} else {
				together[i] = append(together[i], n)
			}
		case asked || now.Sub(*last.EndedAt) > delay || last.Phase == state.Failed && len(last.Stores) > 1:
			alone = append(alone, []need{n})
		}
	}
	for _, group := range append(alone, together...) {
		if err := s.request(ctx, v, group); err != nil {
			return err
		}
	}
	return nil
}

func (s *Supervisor) readNeeds(ctx context.Context, v overview) (needs []need, recent []state.Run, err error) {
	customColumns := map[event.Kind]string{}
	for _, kind := range index.Kinds() {
		// Ignore broken SQL for custom fields: the consumers report it, and it must not block other needed rebuilds.
		if columns, err := s.Builder.CustomColumns(ctx, s.DB, kind); err == nil {
			customColumns[kind] = columns
		}
	}
	// Read the runs and the indexes in one snapshot, or a run that is just starting could be missed and requested twice.
	// In a snapshot, such a run is either still queued or has already registered its indexes.
	err = s.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		unfinished, err := state.UnfinishedRuns(ctx, snap)
		if err != nil {
			return err
		}
		v.targets, err = state.Targets(ctx, snap)
		if err != nil {
			return err
		}
		needs = s.needs(v, unfinished, customColumns)
		if len(needs) > 0 {
			recent, err = state.RecentRuns(ctx, snap, runsSearched)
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

func rebuilds(run state.Run, key state.AliasKey) bool {
	return run.Rebuilds(key.Store) && (key.Shared() || covers(run.Kinds, key.Kind))
}

// The needs method lists store 0 (the shared indexes) only if no real store needs a rebuild. Every rebuild includes store 0.
func (s *Supervisor) needs(v overview, unfinished []state.Run, customColumns map[event.Kind]string) []need {
	var needs []need
	add := func(key state.AliasKey, why string, meetsNeed func(state.Run) bool) {
		if why == "" || slices.ContainsFunc(unfinished, func(run state.Run) bool { return rebuilds(run, key) && meetsNeed(run) }) {
			return
		}
		i := slices.IndexFunc(needs, func(n need) bool { return n.store == key.Store })
		if i < 0 {
			i = len(needs)
			needs = append(needs, need{store: key.Store, why: why})
		}
		needs[i].kinds = append(needs[i].kinds, key.Kind)
	}
	for _, key := range v.keys(nil) {
		// A queued run will build an up-to-date index, so no other run is needed. A run that has started may be building an
		// outdated index, which whyNeeded detects.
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
