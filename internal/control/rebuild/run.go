package rebuild

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/control/brake"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

// watchInterval is how soon a cancelled run is let go.
const watchInterval = 500 * time.Millisecond

// refusal is a reason to fail a run, where any other error is waited out.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

func endsRun(err error) bool {
	return errors.As(err, new(refusal)) || brake.IsHeld(err) || sql.IsQueryError(err) || search.IsBadRequest(err)
}

func (s *Supervisor) workOffRuns(ctx context.Context, wake <-chan struct{}) error {
	// A restored database must be noticed before any run that it remembers is taken up.
	for queued := (<-chan struct{})(nil); ; queued = s.Schedule.Woken(state.Runner) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-wake:
		case <-queued:
		}
		for busy := true; busy; {
			err := s.Retries.Until(ctx, "rebuild", func() (err error) {
				busy, err = s.step(ctx)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
}

// step takes the run whose turn it is through one phase, and reports whether there was one.
func (s *Supervisor) step(ctx context.Context) (bool, error) {
	runs, err := state.UnfinishedRuns(ctx, s.DB)
	if err != nil || len(runs) == 0 {
		return false, err
	}
	if installation, err := state.ReadInstallation(ctx, s.DB, s.Env); err != nil || installation.Paused() {
		return false, err
	}
	run := runs[0]
	s.BeforePhase(ctx, run)
	running, stop := s.whileUnfinished(ctx, run)
	defer stop()
	err = s.phases()[run.Phase](running, run)
	switch {
	case errors.Is(err, state.ErrRunMovedOn), errors.Is(context.Cause(running), state.ErrRunMovedOn):
		return true, nil
	case endsRun(err):
		return true, state.FailRun(ctx, s.DB, run.ID, err)
	}
	return true, err
}

// phases has the step that takes a run out of each phase.
func (s *Supervisor) phases() map[state.Phase]func(context.Context, state.Run) error {
	return map[state.Phase]func(context.Context, state.Run) error{
		state.Queued:    s.start,
		state.Preparing: s.prepare,
		state.Replaying: s.awaitReplay,
		state.Checking:  s.check,
		state.Swapping:  s.swap,
	}
}

// whileUnfinished returns a context that ends when the run is cancelled or fails elsewhere.
func (s *Supervisor) whileUnfinished(ctx context.Context, run state.Run) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for retry.Sleep(ctx, watchInterval) == nil {
			now, err := state.ReadRun(ctx, s.DB, run.ID)
			if errors.Is(err, sql.ErrNotFound) || now.Phase == state.Failed || now.Phase == state.Cancelled {
				cancel(state.ErrRunMovedOn)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (s *Supervisor) advance(ctx context.Context, run state.Run, to state.Phase, changes state.TargetChanges) error {
	err := state.AdvanceRun(ctx, s.DB, run, to, changes)
	if err == nil && (run.Phase == state.Queued || to == state.Done) {
		slog.Info(fmt.Sprintf("%s %s", run.Operation, to), "run", run.ID, "reason", run.Reason)
	}
	return err
}

// incoming lists a run's own indexes.
func (v overview) incoming(run state.Run) []state.Target {
	return slices.DeleteFunc(slices.Clone(v.targets), func(t state.Target) bool { return t.State != state.Incoming || t.Run != run.ID })
}

// fewAtOnce does something for each index. Much of that is waiting: for the engine while the database
// counts, or for cluster updates, which the engine makes together if they come together.
func fewAtOnce(indexes []state.Target, do func(state.Target) error) error {
	var group errgroup.Group
	group.SetLimit(4)
	for _, t := range indexes {
		group.Go(func() error { return do(t) })
	}
	return group.Wait()
}
