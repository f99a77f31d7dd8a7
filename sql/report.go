package sql

import (
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// RunFacts are recorded once, around a run's start.
type RunFacts struct {
	Settings json.RawMessage  // an object, empty until recorded
	Totals   map[string]int64 // nil until recorded
}

// RunFacts reads what has been recorded for a run.
func (db *DB) RunFacts(ctx context.Context, id string) (RunFacts, error) {
	return one(ctx, db, pgx.RowToStructByPos[RunFacts], "report/facts", id)
}

// SetRunSettings records settings as JSON, unless the run has them or has ended.
func (db *DB) SetRunSettings(ctx context.Context, id string, settings any) error {
	return db.do(ctx, "report/set_settings", id, settings)
}

// SetRunTotals records the database's totals, unless the run has them or has ended.
func (db *DB) SetRunTotals(ctx context.Context, id string, totals map[string]int64) error {
	return db.do(ctx, "report/set_totals", id, totals)
}

// TotalledTables lists the tables that Totals can count.
func TotalledTables() []string {
	tables, _ := fs.Glob(queryFiles, "queries/total/*.sql") // fails only for a bad pattern
	for i, file := range tables {
		tables[i] = strings.TrimSuffix(path.Base(file), ".sql")
	}
	return tables
}

// Totals counts a table's rows, under the names that the report gives them. It is a statement of
// its own, so that a long count keeps the shop from altering no other table.
func (db *DB) Totals(ctx context.Context, table string) (map[string]int64, error) {
	row, err := one(ctx, db, pgx.RowToMap, "total/"+table)
	totals := map[string]int64{}
	for name, count := range row {
		totals[name] = count.(int64)
	}
	return totals, err
}

// RunTiming is what a run has spent on one query, over all its batches and instances.
type RunTiming struct {
	Query            string
	Batches          int64
	Execution, Fetch time.Duration
}

// RunTimings lists them by query.
func (db *DB) RunTimings(ctx context.Context, id string) ([]RunTiming, error) {
	return all(ctx, db, pgx.RowToStructByPos[RunTiming], "report/timings", id)
}
