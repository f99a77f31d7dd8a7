package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// Loop names one of the leader's background jobs. The `wait` command can ask such a job to do a full round of its work at once.
type Loop string

const (
	Poller     Loop = "poller"
	Sweep      Loop = "sweep" // sweeps the small tables
	Supervisor Loop = "supervisor"
	Braking    Loop = "brake"  // reviews the held stores
	Runner     Loop = "runner" // carries out the queued runs
)

// Barrier lets a caller wait for one of the leader's background jobs. Asked counts the requests for a full round of the
// job's work, and Answered is the number of the last request that was satisfied.
type Barrier struct {
	Asked, Answered int64
	AnsweredAt      time.Time
}

// Ask asks a background job to start a new, full round of its work. It returns the request's number, to
// compare with Barrier.Answered.
func Ask(ctx context.Context, db *sql.DB, loop Loop) (int64, error) {
	return sql.Value[int64](ctx, db, query("barrier/ask"), loop)
}

// ReadBarrier reads how many requests a background job has received and answered.
func ReadBarrier(ctx context.Context, db *sql.DB, loop Loop) (Barrier, error) {
	return sql.Row[Barrier](ctx, db, query("barrier/read"), loop)
}

// Answer records that a background job has finished a full round of work. This satisfies all requests up to the number
// asked, which the job must have read before it began the round.
func Answer(ctx context.Context, db *sql.DB, loop Loop, asked int64) error {
	return db.Do(ctx, query("barrier/answer"), loop, asked)
}

// Due says what work the poller has, besides looking at the delta tables.
type Due struct {
	Asked   int64
	Forced  bool // the `wait` command has asked the poller for a full round of its work
	Paused  bool
	Outbox  bool
	Pending bool
	Alarms  bool
	Others  []Loop // the other background jobs that have been asked to run
}

// ReadDue finds out, in one cheap query, what work the poller has and which other background jobs have been asked to run.
func ReadDue(ctx context.Context, db *sql.DB) (Due, error) {
	return sql.Row[Due](ctx, db, query("barrier/due"))
}
