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

const (
	// watchInterval is how often a run in progress checks whether it has been cancelled.
	watchInterval = 500 * time.Millisecond
	// progressInterval is how often a run's progress is polled. It is short because a small rebuild takes only seconds.
	progressInterval = 100 * time.Millisecond
	// parallelIndexes is low, to leave database connections for the consumers.
	parallelIndexes = 4
)

// A refusal is an error that makes a run fail for good. After most other errors, the run's phase is retried.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

func endsRun(err error) bool {
	return errors.As(err, new(refusal)) || brake.IsHeld(err) || sql.IsQueryError(err) || search.IsBadRequest(err)
}

// The step method runs one phase of the first unfinished run. It returns false if there is no such run.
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

func (s *Supervisor) phases() map[state.Phase]func(context.Context, state.Run) error {
	return map[state.Phase]func(context.Context, state.Run) error{
		state.Queued:    s.start,
		state.Preparing: s.prepare,
		state.Replaying: s.awaitReplay,
		state.Checking:  s.check,
		state.Swapping:  s.swap,
	}
}

// whileUnfinished returns a context that is cancelled once the database shows the run as cancelled or failed.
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

func (v overview) incoming(run state.Run) []state.Target {
	return slices.DeleteFunc(slices.Clone(v.targets), func(t state.Target) bool { return t.State != state.Incoming || t.Run != run.ID })
}

// forEachIndex works on several indexes at once, which is faster because the engine combines updates to its cluster state.
func forEachIndex(indexes []state.Target, work func(state.Target) error) error {
	var group errgroup.Group
	group.SetLimit(parallelIndexes)
	for _, t := range indexes {
		group.Go(func() error { return work(t) })
	}
	return group.Wait()
}
