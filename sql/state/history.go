package state

import (
	"context"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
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
	Indexed   Step = "indexed"   // a consumer has indexed the id, or a dependent
)

// Route is a step of the pipeline for one index type and lane.
type Route struct {
	Step Step       `json:"step"`
	Kind event.Kind `json:"kind"`
	Lane event.Lane `json:"lane"`
}

// Flow counts what has passed along a route since the last AddHistory.
type Flow struct{ IDs, Documents int }

// AddHistory appends rows and flows.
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

// TrimHistory keeps at most rows rows of each lane, and deletes the rows older than age and the flows older than flowAge.
func TrimHistory(ctx context.Context, db *sql.DB, rows int, age, flowAge time.Duration) error {
	return db.Do(ctx, query("history/trim"), rows, age, flowAge)
}

// RecentHistory returns the newest rows first, and leaves out the rows of dependents.
func RecentHistory(ctx context.Context, db *sql.DB, limit int) ([]HistoryRow, error) {
	return sql.Rows[HistoryRow](ctx, db, query("history/recent"), limit)
}

// HistoryOf returns the rows that name an id, newest first.
func HistoryOf(ctx context.Context, db *sql.DB, kind event.Kind, id int64, limit int) ([]HistoryRow, error) {
	return sql.Rows[HistoryRow](ctx, db, query("history/of"), kind, id, limit)
}

// LatencyPoint sums up the latency of one lane's events in one interval. The sweep knows only an upper bound for a latency,
// so its events count as a lane of their own, "sweep".
type LatencyPoint struct {
	At     time.Time  `json:"at"`
	Lane   event.Lane `json:"lane"`
	Events int64      `json:"events"`
	P50    float64    `json:"p50_ms"`
	P95    float64    `json:"p95_ms"`
	Max    float64    `json:"max_ms"`
}

// Latencies returns a point for each interval of the length step in the last window, oldest first. It omits empty intervals.
func Latencies(ctx context.Context, db *sql.DB, window, step time.Duration) ([]LatencyPoint, error) {
	return sql.Rows[LatencyPoint](ctx, db, query("history/latencies"), window, step)
}

// Rate is the flow along a route, on all instances together.
type Rate struct {
	Route
	IDs       float64 `json:"ids_per_second"`
	Documents float64 `json:"documents_per_second"`
}

// Rates averages each route's flow over the last window, which must not exceed history.FlowAge. It omits idle routes.
func Rates(ctx context.Context, db *sql.DB, window time.Duration) ([]Rate, error) {
	return sql.Rows[Rate](ctx, db, query("history/rates"), window)
}

// Drained returns the last recorded time at which no change was waiting for the poller, or nil. If at is later, it is
// recorded first.
func Drained(ctx context.Context, db *sql.DB, at *time.Time) (*time.Time, error) {
	return sql.Value[*time.Time](ctx, db, query("history/drained"), at)
}

// Thing names an entry, a category or another row that documents are built from.
type Thing struct {
	Kind event.Kind `json:"kind"`
	ID   int64      `json:"id,string"`
	Name string     `json:"name"` // a part number or identifier; empty if the row is gone and its name is not on record
}

// Things finds the entries and categories with exactly this part number or identifier, or with this id unless id is nil.
func Things(ctx context.Context, db *sql.DB, name string, id *int64) ([]Thing, error) {
	return sql.Rows[Thing](ctx, db, query("history/things"), name, id)
}

// ThingsCalled matches text with part numbers, identifiers and names, ignoring case. It scans the shop's tables.
func ThingsCalled(ctx context.Context, db *sql.DB, text string, limit int) ([]Thing, error) {
	return sql.Rows[Thing](ctx, db, query("history/things_called"), text, limit)
}

// ThingsIdentified is a cheap ThingsCalled that scans none of the shop's tables. It matches only part numbers and former names.
func ThingsIdentified(ctx context.Context, db *sql.DB, text string, limit int) ([]Thing, error) {
	return sql.Rows[Thing](ctx, db, query("history/things_identified"), text, limit)
}

// AwaitsPoller reports whether a change of an entry or a category has not reached Kafka.
func AwaitsPoller(ctx context.Context, db *sql.DB, thing Thing) (bool, error) {
	for _, table := range shop.DeltaTables {
		if table.Subject == shop.Subject(thing.Kind) {
			changes, err := changes.WaitingChanges(ctx, db, table, []int64{thing.ID})
			return len(changes) > 0, err
		}
	}
	return false, nil
}

// KeepFormerNames records the identifiers of documents that are being deleted, so that their history can still be found by name.
func KeepFormerNames(ctx context.Context, db *sql.DB, leaving []shop.Match) error {
	var batch sql.Batch
	for _, m := range leaving {
		batch.Add(query("history/keep_name"), m.Kind, m.ID, storable(m.Identifier))
	}
	return db.Send(ctx, "history/keep_name", &batch)
}

// FormerNames returns the names that KeepFormerNames has recorded for ids.
func FormerNames(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64) ([]shop.Named, error) {
	return sql.Rows[shop.Named](ctx, db, query("history/former_names"), kind, ids)
}
