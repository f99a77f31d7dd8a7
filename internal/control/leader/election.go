// Package leader elects one instance as the leader, and schedules the leader's jobs, such as polling, the sweep and rebuilds.
package leader

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	tryInterval  = time.Second     // how often the other instances try to take the leader's lock
	pingInterval = 2 * time.Second // how often the leader checks the connection that has its lock
	// The leader resigns if the database takes longer than answerTimeout to reply. This limits how long there can be two leaders.
	answerTimeout = 5 * time.Second
)

// Lead calls work() whenever this instance becomes the leader, and cancels that call when the instance stops being the leader.
// Lead returns when ctx ends or work() fails fatally. There can briefly be two leaders, so work() must be safe to run twice at once.
func Lead(ctx context.Context, db *sql.DB, retries *retry.Tracker, work func(context.Context) error) error {
	return retry.Poll(ctx, tryInterval/2, func() (bool, error) {
		lock, err := win(ctx, db, retries)
		if err != nil {
			return true, err
		}
		defer lock.Close(context.WithoutCancel(ctx))
		slog.Info("took the lead")
		err = workWhileLocked(ctx, lock, work)
		if ctx.Err() != nil || retry.IsFatal(err) {
			slog.Info("gave up the lead")
			return true, err
		}
		slog.Warn("lost the lead", "error", err)
		return false, nil
	})
}

func win(ctx context.Context, db *sql.DB, retries *retry.Tracker) (lock state.LeaderLock, err error) {
	var open, won bool
	try := func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()
		if !open {
			lock, err = state.OpenLeaderLock(ctx, db)
			if err != nil {
				return err
			}
		}
		won, err = lock.Try(ctx)
		open = err == nil
		if !open {
			lock.Close(ctx)
		}
		return err
	}
	err = retry.Poll(ctx, tryInterval, func() (bool, error) {
		err := retries.Until(ctx, "election", try)
		return won, err
	})
	if err != nil && open {
		lock.Close(context.WithoutCancel(ctx))
	}
	return lock, err
}

func workWhileLocked(ctx context.Context, lock state.LeaderLock, work func(context.Context) error) error {
	leading, resign := context.WithCancelCause(ctx)
	var pinging sync.WaitGroup
	pinging.Go(func() {
		resign(retry.Poll(leading, pingInterval, func() (bool, error) {
			ctx, cancel := context.WithTimeout(leading, answerTimeout)
			defer cancel()
			return false, lock.Keep(ctx)
		}))
	})
	err := work(leading)
	if lost := context.Cause(leading); lost != nil && !retry.IsFatal(err) {
		err = lost
	}
	resign(nil)
	pinging.Wait()
	return err
}
