// Package rebuild replaces indexes with no downtime, and notices when that is needed.
//
// A run's state is in the database and each phase can be repeated, so any instance can resume a run. Only one run is active
// at a time, since one is enough to keep the engine busy. A rebuild first has every change written to its new (incoming) indexes
// too. It then queues all ids for indexing, checks the new indexes, and moves all the aliases to them in one request.
//
// The supervisor also requests a rebuild if a topic or an index was deleted, or if an index or the database was restored.
//
//	supervisor.go    the jobs
//	overview.go      the engine's and the database's view of the indexes
//	inspect.go       what is checked every few seconds, with schema.go and stamp.go
//	needed.go        the rebuilds that the supervisor requests
//	request.go       what commands and the API call
//	run.go           takes a run through prepare.go or rollback.go, check.go and swap.go
//	asset_stores.go  aliases that cannot be taken over
package rebuild

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tidelta/internal/background"
	"tidelta/internal/control/leader"
	"tidelta/internal/control/verify"
	"tidelta/internal/search"
	"tidelta/sql/state"
)

const (
	// inspectInterval is not shorter, because each check for lost indexes and topics makes several requests to each server.
	inspectInterval = 3 * time.Second
	// runnerRest is how often the rebuild job looks for runs. It can be long, since inspections and new runs wake the job.
	runnerRest = time.Minute
)

// Supervisor keeps a correct index behind every alias.
type Supervisor struct {
	*verify.Verifier // also gives the supervisor its server clients, document builder and brake
	Indexes          search.IndexOptions
	// TakeOver lets the first build take aliases from other indexers.
	TakeOver bool
	// BeforePhase is called before each attempt at a phase of a run.
	BeforePhase func(context.Context, state.Run)

	// The changing mutex keeps an inspection from running while a new index or an alias swap is only partly recorded.
	changing sync.Mutex
	redSince map[string]time.Time // when each incoming index lost a shard
}

// Jobs returns the leader's jobs that inspect the indexes and carry out runs. Call it each time the instance takes the lead.
func (s *Supervisor) Jobs(schedule *leader.Schedule) []background.Job {
	// No run starts until the supervisor has checked whether the database was restored. That check reads the stamp's copy
	// from an index, and a run could replace that index.
	var restoreChecked atomic.Bool
	wakeRunner := schedule.Bell(state.Runner)
	inspect := func(ctx context.Context, asked bool) error {
		defer wakeRunner.Ring()
		err := s.inspect(ctx, asked)
		checked := err == nil || restoreChecked.Load()
		if !checked { // the inspection failed, so check for a restore separately; otherwise no run could ever start
			_, checkErr := s.checkRestoreAlone(ctx)
			checked = checkErr == nil
		}
		restoreChecked.Store(checked)
		return err
	}
	run := func(ctx context.Context) error {
		if !restoreChecked.Load() {
			return nil
		}
		busy, err := s.step(ctx)
		if busy {
			wakeRunner.Ring()
		}
		return err
	}
	return []background.Job{
		schedule.Job(state.Supervisor, inspectInterval, inspect),
		{Name: "rebuild", Turn: run, Rest: background.Every(runnerRest), Wake: wakeRunner},
	}
}
