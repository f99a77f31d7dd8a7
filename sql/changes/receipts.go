package changes

import (
	"context"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
)

const (
	// recheckDelay is the least time between work and its recheck. By then a scan has seen any state that has not
	// passed, so the recheck does not just read the same state again.
	recheckDelay = 20 * time.Second
	// promptRechecks limits the rechecks of one receipt while a long transaction makes each new doubt cover it.
	// Further doubts share one last recheck, when that transaction has ended.
	promptRechecks = 2
	// recheckKeys is about what consumers read between two calls of Recheck, so that rechecking a rebuild delays no feed.
	recheckKeys = 25_000
)

// Work records the moment before the database is read for some keys.
type Work struct {
	BeganAt       time.Time
	OldestRunning int64 // every lower transaction id had ended
}

// StartWork must be called before the work takes any snapshot. A mirror reports every change, and needs no receipts.
func StartWork(ctx context.Context, db *sql.DB) (Work, error) {
	if db.KnownMirror.Load() {
		return Work{}, nil
	}
	return sql.Row[Work](ctx, db.Raw(), query("receipt/start"))
}

// Receipt lists keys that were worked on, in the form in which a recheck reports them.
//
// A document can be built from a state that passes between two scans, as when a table is emptied and reloaded. The
// digests then show no change. So the sweep records a doubt, for the time since it last knew the table to be unchanged,
// when a key was written and is as before, a row joined or left a key, or the counters show a delete or were lost.
// The keys of each receipt that a doubt covers are rechecked: reported again.
type Receipt struct {
	Subject shop.Subject
	Action  event.Action
	Changed string // see event.Event
	Cause   event.Cause
	Keys    []int64
}

// File stores the receipts of the work, which must have made its last read.
func (w Work) File(ctx context.Context, db *sql.DB, receipts []Receipt) error {
	if len(receipts) == 0 || db.KnownMirror.Load() {
		return nil
	}
	var batch sql.Batch
	for _, r := range receipts {
		batch.Add(query("receipt/file"), r.Subject, r.Action, r.Changed, r.Cause, r.Keys, w.BeganAt, w.OldestRunning)
	}
	return db.Raw().Send(ctx, "receipt/file", &batch)
}

// Recheck reports again the keys of doubted receipts, and deletes the receipts that no doubt can cover any more.
// The caller promises that no future doubt starts before settledAt.
func Recheck(ctx context.Context, db *sql.DB, settledAt time.Time) error {
	var batch sql.Batch
	batch.Add(query("receipt/apply_doubts"))
	batch.Add(query("receipt/recheck"), settledAt, recheckDelay, promptRechecks, recheckKeys)
	batch.Add(query("receipt/expire"), settledAt)
	return db.Raw().Send(ctx, "receipt/recheck", &batch)
}
