package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// Loop names a background job of the leader. `wait` can ask it to run a full round at once.
type Loop string

const (
	Poller     Loop = "poller"
	Sweep      Loop = "sweep" // sweeps the small tables
	Supervisor Loop = "supervisor"
	Braking    Loop = "brake"  // reviews the held stores
	Runner     Loop = "runner" // carries out the queued runs
)

// Barrier counts the requests for a round of a loop, and how many of them are answered.
type Barrier struct {
	Asked, Answered int64
	AnsweredAt      time.Time
}

// Ask requests a round that begins after this call, and returns its number.
func Ask(ctx context.Context, db *sql.DB, loop Loop) (int64, error) {
	return sql.Value[int64](ctx, db, query("barrier/ask"), loop)
}

// ReadBarrier reads a loop's counts.
func ReadBarrier(ctx context.Context, db *sql.DB, loop Loop) (Barrier, error) {
	return sql.Row[Barrier](ctx, db, query("barrier/read"), loop)
}

// Answer records that a loop has finished a round that began after request number asked.
func Answer(ctx context.Context, db *sql.DB, loop Loop, asked int64) error {
	return db.Do(ctx, query("barrier/answer"), loop, asked)
}

// Due says what work the poller has, besides looking at the delta tables.
type Due struct {
	Asked   int64
	Forced  bool // `wait` has asked for a full round
	Paused  bool
	Outbox  bool
	Pending bool
	Alarms  bool
	Others  []Loop // the other loops that have been asked for a round
}

// ReadDue finds the poller's work, and the requests for the other loops, in one cheap query.
func ReadDue(ctx context.Context, db *sql.DB) (Due, error) {
	return sql.Row[Due](ctx, db, query("barrier/due"))
}
