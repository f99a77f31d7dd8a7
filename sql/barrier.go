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

// Repeat runs a loop's round at once, then after each rest and whenever one is asked for, until
// ctx ends or a round fails fatally.
func (db *DB) Repeat(ctx context.Context, loop Loop, troubles *retry.Troubles, rest time.Duration, round func(asked bool) error) error {
	const listenEvery = 200 * time.Millisecond
	var next time.Time
	return retry.Poll(ctx, listenEvery, func() (bool, error) {
		return false, troubles.Until(ctx, string(loop), func() error {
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
	})
}
