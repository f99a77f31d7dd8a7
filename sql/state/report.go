package state

import (
	"context"
	"time"

	"github.com/goccy/go-json"

	"tidelta/sql"
)

// RunFacts are the settings and the database's totals at a run's start, for the run's report.
type RunFacts struct {
	Settings json.RawMessage  // an object, empty until recorded
	Totals   map[string]int64 // nil until recorded
}

// ReadRunFacts reads what has been recorded for a run.
func ReadRunFacts(ctx context.Context, db *sql.DB, id string) (RunFacts, error) {
	return sql.Row[RunFacts](ctx, db, query("report/facts"), id)
}

// SetRunSettings records an unfinished run's settings, once.
func SetRunSettings(ctx context.Context, db *sql.DB, id string, settings any) error {
	return db.Do(ctx, query("report/set_settings"), id, settings)
}

// SetRunTotals records the database's totals for an unfinished run, once.
func SetRunTotals(ctx context.Context, db *sql.DB, id string, totals map[string]int64) error {
	return db.Do(ctx, query("report/set_totals"), id, totals)
}

// RunTiming is the time that a run has spent on one query, over all batches and instances.
type RunTiming struct {
	Query            string
	Batches          int64
	Execution, Fetch time.Duration
}

// RunTimings lists a run's time for each query.
func RunTimings(ctx context.Context, db *sql.DB, id string) ([]RunTiming, error) {
	return sql.Rows[RunTiming](ctx, db, query("report/timings"), id)
}
