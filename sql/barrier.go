package sql

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/retry"
)

// Loop is one of the leader's loops, of which `wait` can ask a full round.
type Loop string

const (
	Poller     Loop = "poller"
	Watcher    Loop = "watcher"
	Supervisor Loop = "supervisor"
)

// Barrier counts the rounds asked of a loop, and those that it has made.
type Barrier struct {
	Asked, Answered int64
	AnsweredAt      time.Time
}

// Ask requests a round that begins after this call, and returns its number.
func (db *DB) Ask(ctx context.Context, loop Loop) (int64, error) {
	return one(ctx, db, pgx.RowTo[int64], "barrier/ask", loop)
}

// Barrier reads a loop's counts.
func (db *DB) Barrier(ctx context.Context, loop Loop) (Barrier, error) {
	return one(ctx, db, pgx.RowToStructByPos[Barrier], "barrier/read", loop)
}

// Answer records that a full round, begun after the asked-th request, is over.
func (db *DB) Answer(ctx context.Context, loop Loop, asked int64) error {
	return db.do(ctx, "barrier/answer", loop, asked)
}

// Repeat runs a loop's round at once, then after each rest and whenever Due finds that one is
// asked for, until ctx ends or a round fails fatally.
func (db *DB) Repeat(ctx context.Context, loop Loop, troubles *retry.Troubles, rest time.Duration, round func(asked bool) error) error {
	var next time.Time
	for {
		err := troubles.Until(ctx, string(loop), func() error {
			barrier, err := db.Barrier(ctx, loop)
			asked := barrier.Asked > barrier.Answered
			if err != nil || !asked && time.Now().Before(next) {
				return err
			}
			if err := round(asked); err != nil {
				return err
			}
			next = time.Now().Add(rest)
			return db.Answer(ctx, loop, barrier.Asked)
		})
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-db.bells[loop]:
		case <-time.After(time.Until(next)):
		}
	}
}

// runner is the loop that works off the runs. A queued run is what asks for it.
const runner Loop = "runner"

// RunQueued receives when Due has found a run that is waiting to start.
func (db *DB) RunQueued() <-chan struct{} { return db.bells[runner] }

// bells wake the loops that rest.
type bells map[Loop]chan struct{}

func newBells() bells {
	return bells{Watcher: make(chan struct{}, 1), Supervisor: make(chan struct{}, 1), runner: make(chan struct{}, 1)}
}

func (b bells) ring(loops []Loop) {
	for _, loop := range loops {
		select {
		case b[loop] <- struct{}{}:
		default:
		}
	}
}
