package changes

import (
	"context"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// A document can be built from a state that the database then leaves unreported, as when a table is emptied and
// reloaded. The sweep compares the table with how it was before, and finds no change. So all work on keys leaves a
// receipt, the sweep records a doubt when a state may have passed, and the receipts that a doubt covers are reported again.

const (
	// recheckDelay is how long after its work a receipt is rechecked at the earliest. By then a scan has seen any
	// state that has not passed, so the recheck does not just read the same state again.
	recheckDelay = 20 * time.Second
	// promptRechecks bounds what one receipt can cost while a long transaction makes each new doubt reach back
	// to it. Further doubts share one last recheck, when that transaction has ended.
	promptRechecks = 2
	// recheckKeys are reported at a time. That is about what consumers read between two calls of Recheck, so
	// the recheck of a whole rebuild keeps no feed waiting.
	recheckKeys = 25_000
)

// Work is the moment before the database is read for some keys.
type Work struct {
	BeganAt       time.Time
	OldestRunning int64 // every lower transaction id had ended
}

// StartWork must come before the snapshots of the work.
func StartWork(ctx context.Context, db *sql.DB) (Work, error) {
	return sql.Row[Work](ctx, db.Raw(), query("receipt/start"))
}

// Receipt is keys that were worked on, in the form in which a recheck reports them.
type Receipt struct {
	Subject shop.Subject
	Action  event.Action
	Changed string // see event.Event
	Cause   event.Cause
	Keys    []int64
}

// File keeps the receipts of work that has made its last read.
func (w Work) File(ctx context.Context, db *sql.DB, receipts []Receipt) error {
	if len(receipts) == 0 {
		return nil
	}
	var batch sql.Batch
	for _, r := range receipts {
		batch.Add(query("receipt/file"), r.Subject, r.Action, r.Changed, r.Cause, r.Keys, w.BeganAt, w.OldestRunning)
	}
	return db.Raw().Send(ctx, "receipt/file", &batch)
}

// Recheck reports again the keys of doubted receipts, and drops the receipts that no doubt can reach any more.
// No doubt that is still to come reaches back before settledAt.
func Recheck(ctx context.Context, db *sql.DB, settledAt time.Time) error {
	var batch sql.Batch
	batch.Add(query("receipt/apply_doubts"))
	batch.Add(query("receipt/recheck"), settledAt, recheckDelay, promptRechecks, recheckKeys)
	batch.Add(query("receipt/expire"), settledAt)
	return db.Raw().Send(ctx, "receipt/recheck", &batch)
}
