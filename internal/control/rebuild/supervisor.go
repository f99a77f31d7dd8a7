// Package rebuild replaces indexes with no downtime, and notices when that is needed.
//
//	inspect.go  what the supervisor checks every few seconds
//	stamp.go    how it notices a restored database
//	needed.go   the rebuilds that it asks for
//	run.go      takes a run through its phases
//	prepare.go  check.go  swap.go  the phases
//	request.go  what commands and the API call
package rebuild

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/control/brake"
	"tidelta/internal/control/leader"
	"tidelta/internal/control/verify"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

const inspectInterval, tidyInterval = 3 * time.Second, time.Minute

// Supervisor keeps an index behind every alias. Its state is rows in the database, so any
// instance can take its work over.
type Supervisor struct {
	Env      string
	DB       *sql.DB
	Kafka    *producer.Producer
	Engine   *search.Client
	Builder  *index.Builder
	Verifier *verify.Verifier
	Retries  *retry.Tracker
	Schedule *leader.Schedule
	Indexes  search.IndexOptions
	// TakeOver lets the first build take aliases from other indexers.
	TakeOver bool
	// BeforePhase sees a run each time that it is taken through a phase.
	BeforePhase func(context.Context, state.Run)

	// changing keeps an inspection from seeing an index half made or a swap half recorded.
	changing sync.Mutex
	redSince map[string]time.Time // by incoming index
}

// Run watches over the indexes and carries out the runs until ctx ends.
func (s *Supervisor) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	wake := make(chan struct{}, 1)
	group.Go(func() error {
		return s.Schedule.Repeat(ctx, state.Supervisor, inspectInterval, func(asked bool) error {
			err := s.inspect(ctx, asked)
			select {
			case wake <- struct{}{}:
			default:
			}
			return err
		})
	})
	group.Go(func() error { return s.workOffRuns(ctx, wake) })
	group.Go(func() error {
		return s.Schedule.Repeat(ctx, state.Braking, brake.ReviewInterval, func(asked bool) error { return s.Verifier.Brake.Review(ctx, asked) })
	})
	group.Go(func() error {
		return retry.Poll(ctx, tidyInterval, func() (bool, error) {
			return false, s.Retries.Until(ctx, "tidying", func() error {
				return errors.Join(state.PruneLedger(ctx, s.DB), state.ExpireHarmed(ctx, s.DB))
			})
		})
	})
	return group.Wait()
}
