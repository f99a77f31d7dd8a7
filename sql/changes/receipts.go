package changes

import (
	"context"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
)

const (
	// recheckDelay is the minimum time between reading a Receipt's keys and rechecking them.
	// By then, a half-loaded table has either finished loading or been scanned by the sweep.
	recheckDelay = 20 * time.Second
	// promptRechecks limits how many times a Receipt is rechecked while a long transaction is open.
	// The Receipt is rechecked once more after the transaction ends.
	promptRechecks = 2
	// recheckKeys is roughly the most keys that one call of Recheck reports.
	// Indexing more keys would take longer than the pause between calls, and would delay feeds.
	recheckKeys = 25_000
)

// Work records when a consumer began to read the rows for some keys. See Receipt.
type Work struct {
	BeganAt       time.Time
	OldestRunning int64 // the id of the oldest transaction that was open at BeganAt
}

// StartWork begins a Work. Call it before reading the keys' rows. It does nothing on a mirror, which misses no change.
func StartWork(ctx context.Context, db *sql.DB) (Work, error) {
	if db.KnownMirror.Load() {
		return Work{}, nil
	}
	return sql.Row[Work](ctx, db.Raw(), query("receipt/start"))
}

// Receipt records which keys were indexed, so that they can be reported again if their documents may be wrong.
//
// A document can be built from a temporary state that the sweep never sees, as when a table is emptied and reloaded between two
// scans. So the sweep records a "doubt", a period in which this may have happened, whenever it finds one of these signs:
//   - a key's rows were written, but have the same contents as before;
//   - a key has gained or lost a row;
//   - PostgreSQL's write counters show a delete, or have been lost.
//
// Recheck then reports again the keys of the receipts from that period.
type Receipt struct {
	Subject shop.Subject
	Action  event.Action
	Changed string // the table that changed: see event.Event.Changed
	Cause   event.Cause
	Keys    []int64
}

// File stores the work's receipts. Call it after the work's last read from the database.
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

// Recheck reports again the keys that may have been indexed from a temporary state (see Receipt), and deletes expired receipts.
// settledAt is the time up to which the sweep has checked all writes. Older receipts expire, unless a recheck is due.
func Recheck(ctx context.Context, db *sql.DB, settledAt time.Time) error {
	var batch sql.Batch
	batch.Add(query("receipt/apply_doubts"))
	batch.Add(query("receipt/recheck"), settledAt, recheckDelay, promptRechecks, recheckKeys)
	batch.Add(query("receipt/expire"), settledAt)
	return db.Raw().Send(ctx, "receipt/recheck", &batch)
}
