package changes

import (
	"context"
	"slices"
	"time"

	"tidelta/sql"
)

// TableStats describes a Tracked table, from PostgreSQL's statistics and system catalog.
type TableStats struct {
	ID       int64
	IsView   bool  // also true for a materialized view or a foreign table
	RowCount int64 // an estimate
	Scanned  bool  // the sweep has made its first scan of the table
	// Writes is an opaque summary of the table's write counters. It changes some time after a write commits, never before.
	Writes string
	// Removals is like Writes, but changes only for writes that a scan of the rows could miss, such as a delete.
	Removals string
	// Reliable is set if the statistics count every write. If it is false, Writes and Removals change regularly, to force a sweep.
	Reliable bool
}

// ReadTableStats reads the tables' write counters, without reading or locking the tables.
func ReadTableStats(ctx context.Context, db *sql.DB, tracked []Tracked) ([]TableStats, error) {
	return sql.Rows[TableStats](ctx, db.Raw(), query("sweep/stats"), asJSON(tracked))
}

// Reading is a Tracked table, with the SQL that the sweep needs to read it.
type Reading struct {
	Tracked
	Description
}

// Description has SQL fragments for reading a table. The query tracked/described makes them from PostgreSQL's system catalog.
type Description struct {
	Relation, ShapedColumns, DigestColumns string

	HasVersions bool   // the rows have an xmin system column, which a database view lacks
	IndexedKey  string // the name of the key column, if a database index starts with it; otherwise ""
	Salt        int64  // a hash of the column list; if the list changes, the sweep compares every key again
}

// Readable is false if the table is missing, or if tidelta's role may not read it.
func (d Description) Readable() bool { return d.Relation != "" }

// Describe fills in the Description of each table in readings.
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

// Scan is the result of scanning a table. The sweep groups a table's keys into buckets of 32 consecutive keys.
type Scan struct {
	Written    []int64 // the buckets, sorted, whose rows were written to since the sweep last recorded their state
	Undigested bool    // the row hashes of some buckets are not stored yet
}

// FirstScan records the table's current state as the baseline for later scans.
func (r Reading) FirstScan(ctx context.Context, db *sql.DB) error {
	reads := sweepReads()
	sql.CollectValues(reads, new([]int64), r.query("sweep/start"), r.Table)
	return db.Raw().Run(ctx, reads)
}

// Scan finds the buckets written since the last scan. It reads the whole table, but compares cheap row versions where it can.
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

// Undigested returns up to limit buckets whose row hashes are not stored yet, in order, starting at bucket `from`.
func (r Reading) Undigested(ctx context.Context, db *sql.DB, from int64, limit int) ([]int64, error) {
	return sql.Values[int64](ctx, db.Raw(), query("sweep/undigested"), r.ID, from, limit)
}

// Compare reports the keys that have changed in the given buckets, except keys that capture has already reported. The buckets
// must be sorted. If goneRebuilds is set, a deleted key causes a rebuild of every store. If a row may have changed and changed
// back, Compare records a doubt: a period in which documents may have been built from temporary data (see Receipt).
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
	Removals    string     // the value of TableStats.Removals at the scan
	CountedUpTo *time.Time // Removals reflects every write before this time; nil if TableStats.Reliable is false
	QuietUpTo   time.Time  // every write before this time was already swept when the scan began
	Completed   *time.Time // when the scan began; nil until the sweep has compared every bucket that the scan found
}

// SaveScan stores the outcome of a scan. If scan.Removals has changed, a row may have been inserted and deleted between scans.
// SaveScan then records a doubt: a period in which documents may have been built from temporary data (see Receipt).
// No doubt that is recorded later for this table will start before the returned time.
func (r Reading) SaveScan(ctx context.Context, db *sql.DB, scan ScanRecord) (time.Time, error) {
	return sql.Value[time.Time](ctx, db.Raw(), query("sweep/save_scan"), r.ID, scan.Removals, scan.CountedUpTo, scan.QuietUpTo, scan.Completed)
}

// BusySessions lists the shop's database sessions that have an open transaction.
type BusySessions struct {
	Now  time.Time
	PIDs []int32
}

// ReadBusySessions finds the sessions whose writes PostgreSQL's statistics may not count yet.
func ReadBusySessions(ctx context.Context, db *sql.DB) (BusySessions, error) {
	return sql.Row[BusySessions](ctx, db.Raw(), query("sweep/busy_sessions"))
}

// ForgetSweepsExcept deletes the sweep's state for every tracked table not in ids.
func ForgetSweepsExcept(ctx context.Context, db *sql.DB, ids []int64) error {
	return db.Raw().Do(ctx, query("sweep/forget"), append([]int64{}, ids...))
}

// SaveSweepDue records how long each tracked table has waited for a sweep: dueFor[i] is for ids[i], and nil means up to date.
func SaveSweepDue(ctx context.Context, db *sql.DB, ids []int64, dueFor []*time.Duration) error {
	return db.Raw().Do(ctx, query("sweep/save_due"), ids, dueFor)
}

// SweepBehind says how far the sweep lags behind the shop's writes.
type SweepBehind struct {
	Tables  int      `json:"tables"`         // the number of tables that are swept
	Due     []string `json:"due"`            // the tables with writes that are not swept yet
	Seconds float64  `json:"behind_seconds"` // the time since the sweep noticed the oldest of those writes
}

// ReadSweepBehind reads what the leader last recorded with SaveSweepDue.
func ReadSweepBehind(ctx context.Context, db *sql.DB) (SweepBehind, error) {
	return sql.Row[SweepBehind](ctx, db.Raw(), query("sweep/behind"))
}
