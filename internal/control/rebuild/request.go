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
)

// ErrTooLate means that a run could not be cancelled.
var ErrTooLate = errors.New("it is too late to cancel it")

// Request queues a run, for whichever instance leads.
func Request(ctx context.Context, db *sql.DB, builder *index.Builder, request sql.RunRequest) (sql.Run, error) {
	var v survey
	err := db.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		if v.targets, err = snap.Targets(ctx); err != nil {
			return err
		}
		v.stores, err = builder.Stores(ctx, snap)
		return err
	})
	if err != nil {
		return sql.Run{}, err
	}
	for _, store := range request.Stores {
		if !v.indexes(store) && len(v.retired([]int64{store})) == 0 {
			return sql.Run{}, fmt.Errorf("store %d is %w", store, index.ErrNoSuchStore)
		}
	}
	slices.Sort(request.Stores)
	return db.RequestRun(ctx, request)
}

// Cancel ends a run. The serving indexes stay as they are.
func Cancel(ctx context.Context, db *sql.DB, id string) (sql.Run, error) {
	run, err := db.CancelRun(ctx, id)
	if err == nil && run.Phase != sql.Cancelled {
		err = fmt.Errorf("run %s is %s: %w", id, run.Phase, ErrTooLate)
	}
	return run, err
}

// Follow calls show with a run's state until the run ends, and returns why if it ended short.
// It waits out a database that is down.
func Follow(ctx context.Context, db *sql.DB, id string, show func(sql.Run)) error {
	var run sql.Run
	var troubles retry.Troubles
	err := retry.Poll(ctx, 100*time.Millisecond, func() (bool, error) {
		err := troubles.Until(ctx, "following the run", func() (err error) {
			if run, err = db.Run(ctx, id); errors.Is(err, sql.ErrNotFound) {
				return retry.Fatal(err)
			}
			return err
		})
		if err == nil {
			show(run)
		}
		return run.EndedAt != nil, err
	})
	if err == nil && run.Phase != sql.Done {
		err = fmt.Errorf("the %s %s did not finish, and the aliases are where they were: %s", run.Operation, run.ID, run.Failure)
	}
	return err
}
