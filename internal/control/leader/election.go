// Package leader elects the one instance that polls, sweeps and supervises, and schedules its loops.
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
	tryInterval   = time.Second     // how long the lead may stay vacant after a leader has stopped
	pingInterval  = 2 * time.Second // how soon a leader notices that its lock's connection has closed
	answerTimeout = 5 * time.Second // a slower reply ends the lead, which bounds how long two instances lead
)

// Lead calls work whenever this instance wins the election, and cancels it when the lead is lost. It returns when ctx
// ends or work fails fatally. Two instances may lead for a moment, so work must be safe to do twice.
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

// win returns once this instance holds the leader's lock.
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
