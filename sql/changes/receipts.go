package changes

import (
	"context"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
)

const (
	// recheckDelay is the least time between indexing a key and rechecking it, so that a temporary state has either
	// passed or been seen by a scan.
	recheckDelay = 20 * time.Second
	// promptRechecks limits how often a receipt is rechecked while a long transaction is open. One more recheck follows
	// when that transaction ends.
	promptRechecks = 2
	// recheckKeys is about how many keys consumers index between two calls of Recheck. More would delay feeds.
	recheckKeys = 25_000
)

// Work records the moment before the database is read for some keys.
type Work struct {
	BeganAt       time.Time
	OldestRunning int64 // every lower transaction id had ended
}

// StartWork must be called before the keys are read. A mirror misses no change, so it needs no receipts.
func StartWork(ctx context.Context, db *sql.DB) (Work, error) {
	if db.KnownMirror.Load() {
		return Work{}, nil
	}
	return sql.Row[Work](ctx, db.Raw(), query("receipt/start"))
}

// Receipt records keys that were indexed, so that they can be reported again.
//
// A document can be built from a temporary state, as when a table is emptied and reloaded between two scans. The digests
// then show no change. So the sweep records a doubt, the period in which this may have happened, whenever a key was
// written but is unchanged, a row joined or left a key, or the write counters show a delete or were lost. Receipts from
// that period are rechecked: their keys are reported again.
type Receipt struct {
	Subject shop.Subject
	Action  event.Action
	Changed string // see event.Event
	Cause   event.Cause
	Keys    []int64
}

// File stores the work's receipts. Call it after the work's last read.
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

// Recheck reports again the keys that may have been indexed from a temporary state (see Receipt), and deletes expired
// receipts. No future doubt may start before settledAt.
func Recheck(ctx context.Context, db *sql.DB, settledAt time.Time) error {
	var batch sql.Batch
	batch.Add(query("receipt/apply_doubts"))
	batch.Add(query("receipt/recheck"), settledAt, recheckDelay, promptRechecks, recheckKeys)
	batch.Add(query("receipt/expire"), settledAt)
	return db.Raw().Send(ctx, "receipt/recheck", &batch)
}
