package sweep

import (
	"cmp"
	"context"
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

	written, undigested []int64 // buckets that are still to be compared
	// When we noticed the writes that the buckets above stand for, and when the first write since.
	writtenSince, noticed time.Time
}

func (t *table) count(counters changes.Counters) {
	if t.counters = counters; (counters.Counters != t.scannedAt || !counters.Begun) && t.noticed.IsZero() {
		t.noticed = time.Now()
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
		err := t.compare(ctx, db, &t.written, goneRebuilds)
		if len(t.written) == 0 {
			t.writtenSince = time.Time{}
		}
		return err
	case !t.noticed.IsZero():
		return t.scan(ctx, db)
	}
	return t.compare(ctx, db, &t.undigested, goneRebuilds)
}

// scan finds the buckets to compare. A table that cannot be read has none, so if it is empty at the
// first scan and is granted later, all its rows are reported.
func (t *table) scan(ctx context.Context, db *sql.DB) (err error) {
	var buckets []changes.Bucket
	if t.Relation != "" {
		if buckets, err = t.BucketsToCompare(ctx, db); err != nil {
			return err
		}
	}
	if !t.counters.Begun {
		if err := changes.BeginSweep(ctx, db, t.Tracked, buckets); err != nil {
			return err
		}
	}
	t.written, t.undigested, t.writtenSince = nil, nil, time.Time{}
	for _, bucket := range buckets {
		if bucket.Written && t.counters.Begun {
			t.written, t.writtenSince = append(t.written, bucket.Number), t.noticed
		} else {
			t.undigested = append(t.undigested, bucket.Number)
		}
	}
	t.counters.Begun, t.scannedAt, t.noticed = true, t.counters.Counters, time.Time{}
	return nil
}

// compare takes a step's worth of buckets off a list.
func (t *table) compare(ctx context.Context, db *sql.DB, buckets *[]int64, goneRebuilds bool) error {
	size := bucketsPerStep
	if t.IndexedKey == "" {
		size = max(size, int(t.counters.RowCount/rowsPerUnindexedBucket))
	}
	size = min(size, len(*buckets))
	err := t.Compare(ctx, db, (*buckets)[:size], goneRebuilds)
	if err == nil {
		*buckets = (*buckets)[size:]
	}
	return err
}
