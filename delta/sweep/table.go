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
	// bucketsPerStep is how many buckets (ranges of 32 keys) the sweep compares at a time. That takes about 0.1 s.
	bucketsPerStep = 500
	// rowsPerUnindexedBucket sets the step size for a table whose key has no index. Each step reads all of such a table, so steps
	// must be few. A step compares one bucket (32 keys) for every 8 * 32 rows, which is about 1/8 of the table.
	rowsPerUnindexedBucket = 8 * 32
)

// A table is the sweep's progress through one Commerce table. It is not stored, because a new leader scans every table anyway.
type table struct {
	changes.Reading
	db    *sql.DB
	stats changes.TableStats
	// If goneRebuilds is set, tidelta rebuilds every store when the sweep finds that a key was deleted from this table.
	// The delete may have cascaded to a large table. `tidelta wait` does not wait for the sweep of large tables, so without
	// the rebuild it could return while documents are still outdated.
	goneRebuilds bool
	// writesBeforeScan is the value that stats.Writes had before the last scan. PostgreSQL counts a write only after its commit.
	// So if the scan missed a write, stats.Writes will later differ from this value.
	writesBeforeScan string

	// These three times are by the database's clock.
	scanBegan   time.Time
	countedUpTo time.Time // every write before this time is counted in stats
	settledAt   time.Time // every write before this time is reported, or marked for a recheck (see changes.Receipt)

	written         []int64   // the buckets that were written to, and are not yet compared with their stored row hashes
	uncomparedSince time.Time // when the sweep noticed the writes to the buckets in `written`
	unscannedSince  time.Time // when the sweep first noticed a write that no scan has covered yet

	undigested bool // if set, the row hashes of the buckets from digestFrom onwards may not be stored yet
	digestFrom int64
}

func (t *table) setStats(stats changes.TableStats, countedUpTo time.Time) {
	t.stats, t.countedUpTo = stats, countedUpTo
	if stats.Writes != t.writesBeforeScan || t.isUnscanned() {
		t.unscannedSince = cmp.Or(t.unscannedSince, time.Now())
	}
	if stats.Reliable && !t.isDue() && countedUpTo.After(t.settledAt) {
		t.settledAt = countedUpTo
	}
}

func (t *table) isUnscanned() bool   { return !t.stats.Scanned }
func (t *table) isDue() bool         { return !t.dueSince().IsZero() }
func (t *table) dueSince() time.Time { return cmp.Or(t.uncomparedSince, t.unscannedSince) }

func (t *table) startOver() {
	t.unscannedSince = cmp.Or(t.dueSince(), time.Now())
	t.written, t.uncomparedSince = nil, time.Time{}
}

func (t *table) step(ctx context.Context) error {
	switch {
	case t.Readable() && len(t.written) > 0:
		return t.compareWritten(ctx)
	case t.Readable() && t.unscannedSince.IsZero():
		return t.digestMore(ctx)
	}
	return t.scan(ctx)
}

// The scan method finds the buckets that were written to. A table that tidelta has no permission to read is treated as empty,
// so that all its rows are reported as new once the permission is granted.
func (t *table) scan(ctx context.Context) error {
	began, err := t.db.Now(ctx)
	if err != nil {
		return err
	}
	var found changes.Scan
	if t.isUnscanned() {
		found.Undigested = t.Readable()
		err = t.FirstScan(ctx, t.db)
	} else if t.Readable() {
		found, err = t.Scan(ctx, t.db)
	}
	if err != nil {
		return err
	}
	t.scanBegan = began
	if err := t.saveScan(ctx, len(found.Written) == 0); err != nil {
		return err
	}
	t.written, t.uncomparedSince = found.Written, time.Time{}
	if len(t.written) > 0 {
		t.uncomparedSince = t.unscannedSince
	}
	t.undigested, t.digestFrom = found.Undigested, math.MinInt64
	t.writesBeforeScan, t.unscannedSince = t.stats.Writes, time.Time{}
	t.stats.Scanned = true
	return nil
}

func (t *table) saveScan(ctx context.Context, allCompared bool) error {
	record := changes.ScanRecord{Removals: t.stats.Removals, QuietUpTo: t.settledAt}
	if t.stats.Reliable {
		record.CountedUpTo = &t.countedUpTo
	}
	if allCompared {
		record.Completed = &t.scanBegan
	}
	settledAt, err := t.SaveScan(ctx, t.db, record)
	if settledAt.After(t.settledAt) {
		t.settledAt = settledAt
	}
	return err
}

func (t *table) stepSize() int {
	if t.IndexedKey == "" {
		return max(bucketsPerStep, int(t.stats.RowCount/rowsPerUnindexedBucket))
	}
	return bucketsPerStep
}

func (t *table) compareWritten(ctx context.Context) error {
	size := min(t.stepSize(), len(t.written))
	if err := t.Compare(ctx, t.db, t.written[:size], t.goneRebuilds); err != nil {
		return err
	}
	t.written = t.written[size:]
	if len(t.written) > 0 {
		return nil
	}
	t.written, t.uncomparedSince = nil, time.Time{}
	return t.saveScan(ctx, true)
}

func (t *table) digestMore(ctx context.Context) error {
	buckets, err := t.Undigested(ctx, t.db, t.digestFrom, t.stepSize())
	if err == nil && len(buckets) > 0 {
		err = t.Compare(ctx, t.db, buckets, t.goneRebuilds)
	}
	if err != nil {
		return err
	}
	t.undigested = len(buckets) == t.stepSize()
	if t.undigested {
		t.digestFrom = buckets[len(buckets)-1] + 1
	}
	return nil
}
