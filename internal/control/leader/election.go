// Package leader picks the one instance that polls and supervises, and times its loops.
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

const tryEvery, pingEvery, answerWithin = time.Second, 2 * time.Second, 5 * time.Second

// Lead calls work whenever this instance is the one leader, with a context that ends when the lead is
// lost. It returns when ctx ends or work fails fatally. Two may lead for a moment, so work must be
// safe to do twice.
func Lead(ctx context.Context, db *sql.DB, retries *retry.Tracker, work func(context.Context) error) error {
	return retry.Poll(ctx, tryEvery/2, func() (bool, error) {
		lock, err := win(ctx, db, retries)
		if err != nil {
			return true, err
		}
		defer lock.Close(context.WithoutCancel(ctx))
		slog.Info("took the lead")
		err = hold(ctx, lock, work)
		if ctx.Err() != nil || retry.IsFatal(err) {
			slog.Info("gave up the lead")
			return true, err
		}
		slog.Warn("lost the lead", "error", err)
		return false, nil
	})
}

// win returns once the lock is ours. What goes wrong on the way is reported like any other failure.
func win(ctx context.Context, db *sql.DB, retries *retry.Tracker) (lock state.LeaderLock, err error) {
	var open, won bool
	try := func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, answerWithin)
		defer cancel()
		if !open {
			if lock, err = state.OpenLeaderLock(ctx, db); err != nil {
				return err
			}
		}
		won, err = lock.Try(ctx)
		if open = err == nil; !open {
			lock.Close(ctx)
		}
		return err
	}
	err = retry.Poll(ctx, tryEvery, func() (bool, error) {
		err := retries.Until(ctx, "election", try)
		return won, err
	})
	if err != nil && open {
		lock.Close(context.WithoutCancel(ctx))
	}
	return lock, err
}

// hold does the work for as long as the lock's connection answers.
func hold(ctx context.Context, lock state.LeaderLock, work func(context.Context) error) error {
	leading, resign := context.WithCancelCause(ctx)
	var pinging sync.WaitGroup
	pinging.Go(func() {
		resign(retry.Poll(leading, pingEvery, func() (bool, error) {
			ctx, cancel := context.WithTimeout(leading, answerWithin)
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
