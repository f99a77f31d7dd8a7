package changes

import (
	"context"
	"slices"
	"time"

	"tidelta/sql"
)

// TableStats is what PostgreSQL's statistics and catalog say of a Tracked table.
type TableStats struct {
	ID       int64
	IsView   bool  // or a materialized view or foreign table
	RowCount int64 // an estimate
	Scanned  bool  // the sweep has made its first scan of the table
	// Writes is an opaque text that changes some time after a write commits, never before.
	Writes string
	// Removals changes only after a write that may leave no trace in the rows, such as a delete.
	Removals string
	// Reliable is set if PostgreSQL counts every write. If not, Writes and Removals also change on a timer.
	Reliable bool
}

// ReadTableStats reads the counters, without reading or locking the tables.
func ReadTableStats(ctx context.Context, db *sql.DB, tracked []Tracked) ([]TableStats, error) {
	return sql.Rows[TableStats](ctx, db.Raw(), query("sweep/stats"), asJSON(tracked))
}

// Reading is a Tracked table, with the SQL that reads it from this database.
type Reading struct {
	Tracked
	Description
}

// Description has fragments of SQL that the server writes from its catalog: see tracked/described.
type Description struct {
	Relation, ShapedColumns, DigestColumns string

	HasVersions bool   // the rows have an xmin, unlike a view's
	IndexedKey  string // the key's column, if an index starts with that column
	Salt        int64  // hashes the list of columns, so that changing the list makes every key be compared
}

// Readable is false if the table is missing or not granted.
func (d Description) Readable() bool { return d.Relation != "" }

// Describe sets the Description of each reading.
func Describe(ctx context.Context, db *sql.DB, readings []*Reading) error {
	if len(readings) == 0 {
		return nil
	}
	var tracked []Tracked
	for _, r := range readings {
		tracked = append(tracked, r.Tracked)
	}
	descriptions, err := sql.Rows[Description](ctx, db.Raw(), query("sweep/describe"), asJSON(tracked))
	for i, description := range descriptions {
		readings[i].Description = description
	}
	return err
}

// Scan is the result of scanning a table, whose keys are grouped in buckets of 32.
type Scan struct {
	Written    []int64 // the buckets that were written since they were stored, in order
	Undigested bool    // some buckets have no digests yet
}

// FirstScan records a table's baseline. Any later change to the table is reported.
func (r Reading) FirstScan(ctx context.Context, db *sql.DB) error {
	reads := sweepReads()
	sql.CollectValues(reads, new([]int64), r.query("sweep/start"), r.Table)
	return db.Raw().Run(ctx, reads)
}

// Scan finds the buckets that were written. It reads the whole table, but hashes no column.
func (r Reading) Scan(ctx context.Context, db *sql.DB) (Scan, error) {
	var found []Scan
	reads := sweepReads()
	sql.Collect(reads, &found, r.query("sweep/versions"))
	if err := db.Raw().Run(ctx, reads); err != nil {
		return Scan{}, err
	}
	slices.Sort(found[0].Written)
	return found[0], nil
}

// Undigested returns, in order, up to limit buckets that have no digests, starting at the bucket from.
func (r Reading) Undigested(ctx context.Context, db *sql.DB, from int64, limit int) ([]int64, error) {
	return sql.Values[int64](ctx, db.Raw(), query("sweep/undigested"), r.ID, from, limit)
}

// Compare reports the changed keys of the sorted buckets, except those that capture has reported. With goneRebuilds, a
// deleted key rebuilds every store. A change that may have been undone records a doubt: see Receipt.
func (r Reading) Compare(ctx context.Context, db *sql.DB, buckets []int64, goneRebuilds bool) error {
	reads := sweepReads()
	sql.CollectValues(reads, new([]int64), query("sweep/lock"), r.ID)
	sql.CollectValues(reads, new([]int64), r.query("sweep/compare"), buckets, goneRebuilds)
	return db.Raw().Run(ctx, reads)
}

func (r Reading) query(name string) sql.Query {
	return sql.Query{Name: name + " of " + r.Table, Text: Queries.Render(name, r).Text}
}

func sweepReads() *sql.Reads {
	reads := sql.LongReads()
	sql.CollectValues(reads, new([]string), query("sweep/plan"))
	return reads
}

// ScanRecord is what the sweep knows of a table after a scan.
type ScanRecord struct {
	Removals    string     // as in TableStats
	CountedUpTo *time.Time // every write before this shows in Removals; nil if the counters are not Reliable
	QuietUpTo   time.Time  // every write before this had been swept already
	Completed   *time.Time // when the scan began; nil until its buckets have all been compared
}

// SaveScan stores a scan, and records a doubt (see Receipt) if Removals has changed. No later doubt of the table starts
// before the returned time.
func (r Reading) SaveScan(ctx context.Context, db *sql.DB, scan ScanRecord) (time.Time, error) {
	return sql.Value[time.Time](ctx, db.Raw(), query("sweep/save_scan"), r.ID, scan.Removals, scan.CountedUpTo, scan.QuietUpTo, scan.Completed)
}

// BusySessions are the shop's sessions that are in a transaction.
type BusySessions struct {
	Now  time.Time
	PIDs []int32
}

// ReadBusySessions finds the sessions whose writes may be missing from the counters.
func ReadBusySessions(ctx context.Context, db *sql.DB) (BusySessions, error) {
	return sql.Row[BusySessions](ctx, db.Raw(), query("sweep/busy_sessions"))
}

// ForgetSweepsExcept deletes the stored digests of every Tracked whose ID is not listed.
func ForgetSweepsExcept(ctx context.Context, db *sql.DB, ids []int64) error {
	return db.Raw().Do(ctx, query("sweep/forget"), append([]int64{}, ids...))
}

// SaveSweepDue records how long each Tracked of ids has been due. A nil duration means that it is up to date.
func SaveSweepDue(ctx context.Context, db *sql.DB, ids []int64, dueFor []*time.Duration) error {
	return db.Raw().Do(ctx, query("sweep/save_due"), ids, dueFor)
}

// SweepBehind says how far the sweep has got.
type SweepBehind struct {
	Tables  int      `json:"tables"`         // the number of tables that are swept
	Due     []string `json:"due"`            // the tables with writes that are not swept yet
	Seconds float64  `json:"behind_seconds"` // since the oldest of those writes was noticed
}

// ReadSweepBehind reads what the leader last recorded with SaveSweepDue.
func ReadSweepBehind(ctx context.Context, db *sql.DB) (SweepBehind, error) {
	return sql.Row[SweepBehind](ctx, db.Raw(), query("sweep/behind"))
}
