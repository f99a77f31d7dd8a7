package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// Loop is one of the leader's loops, of which `wait` can ask a full round.
type Loop string

const (
	Poller     Loop = "poller"
	Sweep      Loop = "sweep" // of the small tables
	Supervisor Loop = "supervisor"
)

// Barrier counts the rounds asked of a loop, and those that it has made.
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

// Answer records that a full round, begun after the asked-th request, is over.
func Answer(ctx context.Context, db *sql.DB, loop Loop, asked int64) error {
	return db.Do(ctx, query("barrier/answer"), loop, asked)
}

// Runner is the loop that works off the runs. A queued run is what asks for it.
const Runner Loop = "runner"

// Due is what the poller has to do besides looking at the delta tables.
type Due struct {
	Asked   int64
	Forced  bool // `wait` has asked for a full round
	Paused  bool
	Outbox  bool
	Pending bool
	Alarms  bool
	Others  []Loop // those of which a round is asked
}

// ReadDue reads the poller's agenda in one cheap query. It also finds the rounds asked of the other loops,
// which spares an idle instance a query for each.
func ReadDue(ctx context.Context, db *sql.DB) (Due, error) {
	return sql.Row[Due](ctx, db, query("barrier/due"))
}
