package rebuild

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// ErrTooLate means that a run could not be cancelled.
var ErrTooLate = errors.New("it is too late to cancel it")

// Request queues a run, for whichever instance leads.
func Request(ctx context.Context, db *sql.DB, builder *index.Builder, request state.RunRequest) (state.Run, error) {
	var v overview
	err := db.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		if v.targets, err = state.Targets(ctx, snap); err != nil {
			return err
		}
		v.stores, err = builder.Stores(ctx, snap)
		return err
	})
	if err != nil {
		return state.Run{}, err
	}
	for _, store := range request.Stores {
		if !v.indexes(store) && len(v.retired([]int64{store})) == 0 {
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

// Follow calls show with a run's state until the run ends, and returns why if it ended short.
// It waits out a database that is down.
func Follow(ctx context.Context, db *sql.DB, id string, show func(state.Run)) error {
	var run state.Run
	var retries retry.Tracker
	err := retry.Poll(ctx, 100*time.Millisecond, func() (bool, error) {
		err := retries.Until(ctx, "following the run", func() (err error) {
			if run, err = state.ReadRun(ctx, db, id); errors.Is(err, sql.ErrNotFound) {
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
