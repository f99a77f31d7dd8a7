package changes

import (
	"context"
	"slices"
	"time"

	"tidelta/sql"
)

// Counters is what the statistics and the catalog say of a Tracked.
type Counters struct {
	ID       int64
	IsView   bool  // or anything else that takes no triggers
	RowCount int64 // an estimate
	Begun    bool  // the sweep has made its first scan
	// Counters changes some time after a write has committed, never before.
	Counters string
	// Removals changes likewise, but only after a write that may leave no trace in the rows, such as a delete.
	Removals string
	// Reliable is set if every write shows in them in the end. Otherwise they also change with the clock.
	Reliable bool
}

// ReadCounters reads none of the tables.
func ReadCounters(ctx context.Context, db *sql.DB, tracked []Tracked) ([]Counters, error) {
	return sql.Rows[Counters](ctx, db.Raw(), query("sweep/counters"), asJSON(tracked))
}

// Reading is a Tracked, with the SQL that reads it from this database.
type Reading struct {
	Tracked
	Description
}

// Description is SQL that the server has written from its catalog.
type Description struct {
	Relation, ShapedColumns, DigestColumns string

	HasVersions bool   // its rows show which transaction wrote them, as those of a view do not
	IndexedKey  string // the key's column, if an index starts with it
	Salt        int64  // is added to versions, so that all buckets are compared again when other columns are read
}

// Describe returns the descriptions of those that can be read, by id.
func Describe(ctx context.Context, db *sql.DB, tracked []Tracked) (map[int64]Description, error) {
	type row struct {
		ID int64
		Description
	}
	rows, err := sql.Rows[row](ctx, db.Raw(), query("sweep/describe"), asJSON(tracked))
	byID := map[int64]Description{}
	for _, r := range rows {
		byID[r.ID] = r.Description
	}
	return byID, err
}

// Scan is what a table's buckets need. A bucket is a run of 32 keys.
type Scan struct {
	Written    []int64 // sorted: the buckets that were written since they were stored
	Undigested bool    // others have no digests yet
}

// Scan goes through the whole table, but hashes no column.
func (r Reading) Scan(ctx context.Context, db *sql.DB) (Scan, error) {
	var found []Scan
	reads := planned()
	sql.Collect(reads, &found, r.query("sweep/versions"))
	if err := db.Raw().Run(ctx, reads); err != nil {
		return Scan{}, err
	}
	slices.Sort(found[0].Written)
	return found[0], nil
}

// Undigested returns, sorted, some of the buckets that have no digests, from one on.
func (r Reading) Undigested(ctx context.Context, db *sql.DB, from int64, limit int) ([]int64, error) {
	return sql.Values[int64](ctx, db.Raw(), query("sweep/undigested"), r.ID, from, limit)
}

// Compare reports to the outbox the keys of some sorted buckets that have changed and were not captured.
// It records a doubt if they show that a state may have passed.
// With goneRebuilds, a key that has no row left rebuilds every store.
func (r Reading) Compare(ctx context.Context, db *sql.DB, buckets []int64, goneRebuilds bool) error {
	reads := planned()
	sql.CollectValues(reads, new([]int64), query("sweep/lock"), r.ID)
	sql.CollectValues(reads, new([]int64), r.query("sweep/compare"), buckets, goneRebuilds)
	return db.Raw().Run(ctx, reads)
}

// ScanNote is what the sweep knows of a table after a scan.
type ScanNote struct {
	Removals    string     // as in Counters
	CountedUpTo *time.Time // every write before this shows in Removals; nil if they are not Reliable
	QuietUpTo   time.Time  // every write before this had been dealt with before the scan
	Completed   *time.Time // when the scan began; nil until its buckets have all been compared
}

// NoteScan records a doubt if the table's Removals have moved. No later doubt of the table reaches back
// before the time that it returns.
func (r Reading) NoteScan(ctx context.Context, db *sql.DB, note ScanNote) (time.Time, error) {
	return sql.Value[time.Time](ctx, db.Raw(), query("sweep/note_scan"), r.ID, note.Removals, note.CountedUpTo, note.QuietUpTo, note.Completed)
}

// BusySessions are the shop's sessions that are in a transaction.
type BusySessions struct {
	Now  time.Time
	PIDs []int32
}

// ReadBusySessions reads the BusySessions.
func ReadBusySessions(ctx context.Context, db *sql.DB) (BusySessions, error) {
	return sql.Row[BusySessions](ctx, db.Raw(), query("sweep/busy_sessions"))
}

func (r Reading) query(name string) sql.Query {
	q := Queries.Render(name, r)
	q.Name += " of " + r.Table
	return q
}

func planned() *sql.Reads {
	reads := sql.LongReads()
	sql.CollectValues(reads, new([]string), query("sweep/plan"))
	return reads
}

// Begin makes and records the first scan of a table. Whatever differs from it later is reported.
func (r Reading) Begin(ctx context.Context, db *sql.DB) error {
	reads := planned()
	sql.CollectValues(reads, new([]int64), r.query("sweep/start"), r.Table)
	return db.Raw().Run(ctx, reads)
}

// SweepOnly drops what is stored of any Tracked but these.
func SweepOnly(ctx context.Context, db *sql.DB, ids []int64) error {
	return db.Raw().Do(ctx, query("sweep/forget"), append([]int64{}, ids...))
}

// NoteSweepDue records since when each of ids has been due. One that is not in due is up to date.
func NoteSweepDue(ctx context.Context, db *sql.DB, ids []int64, due map[int64]time.Time) error {
	dueIDs, seconds := []int64{}, []float64{}
	for id, since := range due {
		dueIDs, seconds = append(dueIDs, id), append(seconds, time.Since(since).Seconds())
	}
	return db.Raw().Do(ctx, query("sweep/note_due"), ids, dueIDs, seconds)
}

// SweepBehind says how far the sweep has got.
type SweepBehind struct {
	Tables  int      `json:"tables"`         // that are swept
	Due     []string `json:"due"`            // those with writes that it has not got through
	Seconds float64  `json:"behind_seconds"` // since it noticed the first of those writes
}

// ReadSweepBehind reads what the leader last noted.
func ReadSweepBehind(ctx context.Context, db *sql.DB) (SweepBehind, error) {
	return sql.Row[SweepBehind](ctx, db.Raw(), query("sweep/behind"))
}
