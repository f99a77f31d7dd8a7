package state

import (
	"context"
	"time"

	"github.com/goccy/go-json"

	"tidelta/sql"
)

// RunFacts are recorded when a run starts, for its report: tidelta's settings, and counts of the shop's data.
type RunFacts struct {
	Settings json.RawMessage  // an object, empty until recorded
	Totals   map[string]int64 // nil until recorded
}

// ReadRunFacts reads the settings and totals that were recorded for a run's report.
func ReadRunFacts(ctx context.Context, db *sql.DB, id string) (RunFacts, error) {
	return sql.Row[RunFacts](ctx, db, query("report/facts"), id)
}

// SetRunSettings records tidelta's settings for a run's report. It does nothing if they are set or the run has ended.
func SetRunSettings(ctx context.Context, db *sql.DB, id string, settings any) error {
	return db.Do(ctx, query("report/set_settings"), id, settings)
}

// SetRunTotals records the counts of the shop's data for a run's report. It does nothing if they are set or the run has ended.
func SetRunTotals(ctx context.Context, db *sql.DB, id string, totals map[string]int64) error {
	return db.Do(ctx, query("report/set_totals"), id, totals)
}

// RunTiming is the time that a run has spent on one query, over all batches and instances.
type RunTiming struct {
	Query            string
	Batches          int64
	Execution, Fetch time.Duration
}

// RunTimings lists the time that a run has spent on each SQL query.
func RunTimings(ctx context.Context, db *sql.DB, id string) ([]RunTiming, error) {
	return sql.Rows[RunTiming](ctx, db, query("report/timings"), id)
}
