// Package leader picks the one instance that polls and supervises, and times its loops.
package leader

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

const tryEvery, pingEvery, answerWithin = time.Second, 2 * time.Second, 5 * time.Second

// Lead waits until this instance is the one leader, then calls work with a context that ends when
// the lead is lost. Two may lead for a moment, so work must be safe to do twice.
func Lead(ctx context.Context, db *sql.DB, work func(context.Context) error) error {
	lock, err := state.OpenLeaderLock(ctx, db)
	if err != nil {
		return err
	}
	defer lock.Close(context.WithoutCancel(ctx))

	err = retry.Poll(ctx, tryEvery, func() (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, answerWithin)
		defer cancel()
		return lock.Try(ctx)
	})
	if err != nil {
		return err
	}

	leading, resign := context.WithCancelCause(ctx)
	var pinging sync.WaitGroup
	pinging.Go(func() {
		resign(retry.Poll(leading, pingEvery, func() (bool, error) {
			ctx, cancel := context.WithTimeout(leading, answerWithin)
			defer cancel()
			return false, lock.Keep(ctx)
		}))
	})
	err = work(leading)
	if lost := context.Cause(leading); lost != nil && !retry.IsFatal(err) {
		err = lost
	}
	resign(nil)
	pinging.Wait()
	return err
}
