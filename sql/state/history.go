package state

import (
	"context"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// HistoryRow is the history of one event, from the original change until its documents were searchable.
type HistoryRow struct {
	Kind             event.Kind
	Lane             event.Lane
	IDs, Failed      []int64
	Unwritten        []int64 // the ids that needed no write
	Withheld         []int64 `db:"deferred"` // the ids that the brake withheld
	Action           event.Action
	Cause            event.Cause
	OriginKind       event.Kind
	OriginID         int64
	OriginCount      int
	Dependent        bool
	Basis            event.Basis
	BeganAt, EndedAt time.Time
	Stages           []int64 // microseconds, in the order of history.Stages
	TraceID          string
	Instance         string
}

// Step is a point in the pipeline at which ids are counted.
type Step string

const (
	Published Step = "published" // the poller has published the id
	Indexed   Step = "indexed"   // a consumer has indexed the id; dependents count too
)

// Route is the key by which throughput is counted: a pipeline step, an index type and a lane.
type Route struct {
	Step Step       `json:"step"`
	Kind event.Kind `json:"kind"`
	Lane event.Lane `json:"lane"`
}

// Flow counts the ids and documents that have passed one Route since the last call of AddHistory.
type Flow struct{ IDs, Documents int }

// AddHistory stores history rows and throughput counts, in one round trip.
func AddHistory(ctx context.Context, db *sql.DB, rows []HistoryRow, flows map[Route]Flow) error {
	var batch sql.Batch
	for _, r := range rows {
		batch.Add(query("history/add"), r.Kind, r.Lane, r.IDs, r.Failed, r.Action, r.Cause, r.OriginKind, r.OriginID, r.OriginCount, r.Dependent,
			r.Basis, r.BeganAt, r.EndedAt, r.Stages, r.TraceID, r.Instance, slices.Min(r.IDs), slices.Max(r.IDs), r.Unwritten, r.Withheld)
	}
	for route, flow := range flows {
		batch.Add(query("history/add_flow"), route.Step, route.Kind, route.Lane, flow.IDs, flow.Documents)
	}
	return db.Send(ctx, "history/add", &batch)
}

// TrimHistory deletes history older than age and Flow counts older than flowAge. It also cuts each lane's history to `rows` rows.
func TrimHistory(ctx context.Context, db *sql.DB, rows int, age, flowAge time.Duration) error {
	return db.Do(ctx, query("history/trim"), rows, age, flowAge)
}

// RecentHistory returns the latest history rows, newest first. It omits events that only rebuild dependents.
func RecentHistory(ctx context.Context, db *sql.DB, limit int) ([]HistoryRow, error) {
	return sql.Rows[HistoryRow](ctx, db, query("history/recent"), limit)
}

// HistoryOf returns the history of the events that included an id, newest first.
func HistoryOf(ctx context.Context, db *sql.DB, kind event.Kind, id int64, limit int) ([]HistoryRow, error) {
	return sql.Rows[HistoryRow](ctx, db, query("history/of"), kind, id, limit)
}

// LatencyPoint summarises one lane's latencies in one time interval. For changes that the sweep found, only an upper
// bound on the latency is known, so those are listed apart under the lane name "sweep".
type LatencyPoint struct {
	At     time.Time  `json:"at"`
	Lane   event.Lane `json:"lane"`
	Events int64      `json:"events"`
	P50    float64    `json:"p50_ms"`
	P95    float64    `json:"p95_ms"`
	Max    float64    `json:"max_ms"`
}

// Latencies returns a point for each lane and time interval, oldest first. It omits intervals in which the lane had no events.
// `window` says how far back to look, and `step` is the length of an interval.
func Latencies(ctx context.Context, db *sql.DB, window, step time.Duration) ([]LatencyPoint, error) {
	return sql.Rows[LatencyPoint](ctx, db, query("history/latencies"), window, step)
}

// Rate is the throughput of one Route, summed over all instances.
type Rate struct {
	Route
	IDs       float64 `json:"ids_per_second"`
	Documents float64 `json:"documents_per_second"`
}

// Rates returns each Route's average throughput, omitting idle Routes.
// `window` says how far back to look. It must not exceed history.FlowAge, because older counts are deleted.
func Rates(ctx context.Context, db *sql.DB, window time.Duration) ([]Rate, error) {
	return sql.Rows[Rate](ctx, db, query("history/rates"), window)
}

// Drained returns the latest recorded time at which the poller had no work, or nil if none is recorded.
// It first records `at` as that time, unless `at` is nil or a later time is already recorded.
func Drained(ctx context.Context, db *sql.DB, at *time.Time) (*time.Time, error) {
	return sql.Value[*time.Time](ctx, db, query("history/drained"), at)
}
