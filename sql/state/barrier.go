package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// Loop names one of the leader's background jobs. `tidelta wait` can ask each of them to do all its work at once.
type Loop string

const (
	Poller     Loop = "poller"
	Sweep      Loop = "sweep" // sweeps the small tables
	Supervisor Loop = "supervisor"
	Braking    Loop = "brake"  // checks whether the brake can release the stores that it holds
	Runner     Loop = "runner" // carries out the queued runs
)

// Barrier lets a caller wait for a Loop. Asked counts the requests for work, and Answered is the number of the last one satisfied.
type Barrier struct {
	Asked, Answered int64
	AnsweredAt      time.Time
}

// Ask asks a background job to do all its work now. It returns the request's number, to compare with Barrier.Answered.
func Ask(ctx context.Context, db *sql.DB, loop Loop) (int64, error) {
	return sql.Value[int64](ctx, db, query("barrier/ask"), loop)
}

// ReadBarrier reads how many requests a background job has received and answered.
func ReadBarrier(ctx context.Context, db *sql.DB, loop Loop) (Barrier, error) {
	return sql.Row[Barrier](ctx, db, query("barrier/read"), loop)
}

// Answer records that a job has satisfied the requests up to number `asked`. The job must read that number before it starts work.
func Answer(ctx context.Context, db *sql.DB, loop Loop, asked int64) error {
	return db.Do(ctx, query("barrier/answer"), loop, asked)
}

// Due says what work the poller has, besides looking at the delta tables.
type Due struct {
	Asked   int64
	Forced  bool // `tidelta wait` has asked the poller to do all its work now
	Paused  bool
	Outbox  bool
	Pending bool
	Alarms  bool
	Others  []Loop // the other background jobs that have been asked to run
}

// ReadDue finds the poller's work, and the other jobs that have been asked to run, in one cheap query.
func ReadDue(ctx context.Context, db *sql.DB) (Due, error) {
	return sql.Row[Due](ctx, db, query("barrier/due"))
}
