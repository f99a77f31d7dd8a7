package sweep

import (
	"cmp"
	"context"
	"math"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
)

const (
	// bucketsPerStep keeps a step to about a tenth of a second.
	bucketsPerStep = 500
	// Without an index on the key each step reads the whole table, so it takes more buckets: those of about
	// an eighth of the rows.
	rowsPerUnindexedBucket = 8 * 32
)

// table is how far the sweep has got with one changes.Tracked. It is kept only in memory, since a new
// leader scans every table once.
type table struct {
	changes.Reading
	counters changes.Counters
	// scannedAt has the counters as they were before the last scan. They move only after a commit, so
	// a write that the scan missed is sure to move them again.
	scannedAt string

	// These times are by the database's clock.
	scanBegan   time.Time
	countedUpTo time.Time // every write before this shows in counters
	settledAt   time.Time // every write before this has been reported, or has raised its doubt

	written []int64 // buckets that are still to be compared
	// When we noticed the writes that the buckets above stand for, and when the first write since.
	writtenSince, noticed time.Time

	undigested bool // some buckets may lack digests, and none of those is below digestFrom
	digestFrom int64
}

func (t *table) count(counters changes.Counters, countedUpTo time.Time) {
	t.counters, t.countedUpTo = counters, countedUpTo
	if (counters.Counters != t.scannedAt || !counters.Begun) && t.noticed.IsZero() {
		t.noticed = time.Now()
	}
	if counters.Reliable && t.dueSince().IsZero() {
		t.settledAt = later(t.settledAt, countedUpTo)
	}
}

// dueSince is zero if no write is known to be waiting.
func (t *table) dueSince() time.Time { return cmp.Or(t.writtenSince, t.noticed) }

// startOver makes the next step a scan.
func (t *table) startOver() {
	t.noticed = cmp.Or(t.dueSince(), time.Now())
	t.written, t.writtenSince = nil, time.Time{}
}

func (t *table) step(ctx context.Context, db *sql.DB, goneRebuilds bool) error {
	switch {
	case t.Relation == "": // it cannot be read
		return t.scan(ctx, db)
	case len(t.written) > 0:
		return t.compareWritten(ctx, db, goneRebuilds)
	case !t.noticed.IsZero():
		return t.scan(ctx, db)
	}
	return t.digestMore(ctx, db, goneRebuilds)
}

// scan finds the buckets to compare. A table that cannot be read has none, so if it is empty at the
// first scan and is granted later, all its rows are reported.
func (t *table) scan(ctx context.Context, db *sql.DB) (err error) {
	began, err := db.Now(ctx)
	if err != nil {
		return err
	}
	var found changes.Scan
	switch readable := t.Relation != ""; {
	case !t.counters.Begun:
		found.Undigested, err = readable, t.Begin(ctx, db)
	case readable:
		found, err = t.Scan(ctx, db)
	}
	if err != nil {
		return err
	}
	t.scanBegan = began
	if err := t.noteScan(ctx, db, found.Written); err != nil {
		return err
	}
	t.written, t.writtenSince, t.undigested, t.digestFrom = found.Written, time.Time{}, found.Undigested, math.MinInt64
	if len(t.written) > 0 {
		t.writtenSince = t.noticed
	}
	t.counters.Begun, t.scannedAt, t.noticed = true, t.counters.Counters, time.Time{}
	return nil
}

// noteScan tells the database of the last scan, which is complete if no buckets are left to compare.
func (t *table) noteScan(ctx context.Context, db *sql.DB, left []int64) error {
	note := changes.ScanNote{Removals: t.counters.Removals, QuietUpTo: t.settledAt}
	if t.counters.Reliable {
		note.CountedUpTo = &t.countedUpTo
	}
	if len(left) == 0 {
		note.Completed = &t.scanBegan
	}
	settledAt, err := t.NoteScan(ctx, db, note)
	t.settledAt = later(t.settledAt, settledAt)
	return err
}

// stepSize is how many buckets a step compares.
func (t *table) stepSize() int {
	if t.IndexedKey == "" {
		return max(bucketsPerStep, int(t.counters.RowCount/rowsPerUnindexedBucket))
	}
	return bucketsPerStep
}

func (t *table) compareWritten(ctx context.Context, db *sql.DB, goneRebuilds bool) error {
	size := min(t.stepSize(), len(t.written))
	if err := t.Compare(ctx, db, t.written[:size], goneRebuilds); err != nil {
		return err
	}
	t.written = t.written[size:]
	if len(t.written) > 0 {
		return nil
	}
	t.written, t.writtenSince = nil, time.Time{}
	return t.noteScan(ctx, db, nil)
}

func (t *table) digestMore(ctx context.Context, db *sql.DB, goneRebuilds bool) error {
	buckets, err := t.Undigested(ctx, db, t.digestFrom, t.stepSize())
	if err == nil && len(buckets) > 0 {
		err = t.Compare(ctx, db, buckets, goneRebuilds)
	}
	if err != nil {
		return err
	}
	if t.undigested = len(buckets) == t.stepSize(); t.undigested {
		t.digestFrom = buckets[len(buckets)-1] + 1
	}
	return nil
}
