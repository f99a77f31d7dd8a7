package rebuild

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// ErrTooLate means that a run cannot be cancelled, because it is swapping or has ended.
var ErrTooLate = errors.New("it is too late to cancel it")

// Request queues a run for the leader to carry out.
func Request(ctx context.Context, db *sql.DB, builder *index.Builder, request state.RunRequest) (state.Run, error) {
	var v overview
	if err := v.readTargetsAndStores(ctx, db, builder); err != nil {
		return state.Run{}, err
	}
	for _, store := range request.Stores {
		if !v.isIndexed(store) && len(v.retired([]int64{store})) == 0 {
			return state.Run{}, fmt.Errorf("store %d is %w", store, index.ErrNoSuchStore)
		}
	}
	slices.Sort(request.Stores)
	return state.RequestRun(ctx, db, request)
}

// Cancel ends a run. The serving indexes stay as they are.
func Cancel(ctx context.Context, db *sql.DB, id string) (state.Run, error) {
	run, err := state.CancelRun(ctx, db, id)
	if err == nil && run.Phase != state.Cancelled {
		err = fmt.Errorf("run %s is %s: %w", id, run.Phase, ErrTooLate)
	}
	return run, err
}

// Follow calls `show` with a run's state until the run ends. It fails unless the run succeeded. It waits out database outages.
func Follow(ctx context.Context, db *sql.DB, id string, show func(state.Run)) error {
	var run state.Run
	var retries retry.Tracker
	err := retry.Poll(ctx, progressInterval, func() (bool, error) {
		err := retries.Until(ctx, "following the run", func() (err error) {
			run, err = state.ReadRun(ctx, db, id)
			if errors.Is(err, sql.ErrNotFound) {
				return retry.Fatal(err)
			}
			return err
		})
		if err == nil {
			show(run)
		}
		return run.EndedAt != nil, err
	})
	if err == nil && run.Phase != state.Done {
		err = fmt.Errorf("the %s %s did not finish, and the aliases are where they were: %s", run.Operation, run.ID, run.Failure)
		if advice := run.Advice(); advice != "" {
			err = fmt.Errorf("%w; %s", err, advice)
		}
	}
	return err
}
