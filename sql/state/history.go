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

// HistoryRow is one event, from the change behind it until its documents were searchable.
type HistoryRow struct {
	Kind             event.Kind
	Lane             event.Lane
	IDs, Failed      []int64
	Unwritten        []int64 // the ids that needed no write
	Withheld         []int64 `db:"deferred"` // the ids that the brake stopped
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

// Step is a place at which ids are counted as they pass.
type Step string

const (
	Published Step = "published" // by the poller
	Indexed   Step = "indexed"   // by a consumer, dependents included
)

// Route is a step on the way to one index type in one lane.
type Route struct {
	Step Step       `json:"step"`
	Kind event.Kind `json:"kind"`
	Lane event.Lane `json:"lane"`
}

// Flow is what has just passed along a route.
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

// TrimHistory keeps the newest rows of each lane up to an age, and the flows up to theirs.
func TrimHistory(ctx context.Context, db *sql.DB, rows int, age, flowAge time.Duration) error {
	return db.Do(ctx, query("history/trim"), rows, age, flowAge)
}

// RecentHistory returns the rows that are not dependents, newest first.
func RecentHistory(ctx context.Context, db *sql.DB, limit int) ([]HistoryRow, error) {
	return sql.Rows[HistoryRow](ctx, db, query("history/recent"), limit)
}

// HistoryOf returns the rows that name an id, newest first.
func HistoryOf(ctx context.Context, db *sql.DB, kind event.Kind, id int64, limit int) ([]HistoryRow, error) {
	return sql.Rows[HistoryRow](ctx, db, query("history/of"), kind, id, limit)
}

// LatencyPoint sums up the events of a lane that became searchable in one step of time.
// The sweep's finds have only upper bounds, and count as the lane "sweep".
type LatencyPoint struct {
	At     time.Time  `json:"at"`
	Lane   event.Lane `json:"lane"`
	Events int64      `json:"events"`
	P50    float64    `json:"p50_ms"`
	P95    float64    `json:"p95_ms"`
	Max    float64    `json:"max_ms"`
}

// Latencies returns the points of the last window, oldest first. A step with no event has no point.
func Latencies(ctx context.Context, db *sql.DB, window, step time.Duration) ([]LatencyPoint, error) {
	return sql.Rows[LatencyPoint](ctx, db, query("history/latencies"), window, step)
}

// Rate is the flow along a route, on all instances together.
type Rate struct {
	Route
	IDs       float64 `json:"ids_per_second"`
	Documents float64 `json:"documents_per_second"`
}

// Rates averages over the last window, of at most history.FlowAge. An idle route has no rate.
func Rates(ctx context.Context, db *sql.DB, window time.Duration) ([]Rate, error) {
	return sql.Rows[Rate](ctx, db, query("history/rates"), window)
}

// Drained returns the last time on record at which nothing waited for the poller, or nil. It first
// records at, if that is later.
func Drained(ctx context.Context, db *sql.DB, at *time.Time) (*time.Time, error) {
	return sql.Value[*time.Time](ctx, db, query("history/drained"), at)
}

// Thing is what documents are built from: an entry, a category and so on.
type Thing struct {
	Kind event.Kind `json:"kind"`
	ID   int64      `json:"id,string"`
	Name string     `json:"name"` // a part number or identifier; empty if the row is gone and its name is not on record
}

// Things finds the entries and categories that have a name or, if it is not nil, an id.
func Things(ctx context.Context, db *sql.DB, name string, id *int64) ([]Thing, error) {
	return sql.Rows[Thing](ctx, db, query("history/things"), name, id)
}

// ThingsCalled finds those that have a part number, identifier or name in any case. It reads through their tables.
func ThingsCalled(ctx context.Context, db *sql.DB, text string, limit int) ([]Thing, error) {
	return sql.Rows[Thing](ctx, db, query("history/things_called"), text, limit)
}

// ThingsIdentified is the part of ThingsCalled that reads through none of the shop's tables.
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
