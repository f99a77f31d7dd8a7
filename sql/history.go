package sql

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
)

// HistoryRow is one event, from the change behind it until its documents were searchable.
type HistoryRow struct {
	Kind             event.Kind
	Lane             event.Lane
	IDs, Failed      []int64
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
func (db *DB) AddHistory(ctx context.Context, rows []HistoryRow, flows map[Route]Flow) error {
	var batch pgx.Batch
	for _, r := range rows {
		batch.Queue(query("history/add"), r.Kind, r.Lane, r.IDs, r.Failed, r.Action, r.Cause, r.OriginKind, r.OriginID, r.OriginCount, r.Dependent,
			r.Basis, r.BeganAt, r.EndedAt, r.Stages, r.TraceID, r.Instance, slices.Min(r.IDs), slices.Max(r.IDs))
	}
	for route, flow := range flows {
		batch.Queue(query("history/add_flow"), route.Step, route.Kind, route.Lane, flow.IDs, flow.Documents)
	}
	return db.send(ctx, "history/add", &batch)
}

// TrimHistory keeps the newest rows of each lane up to an age, and the flows up to theirs.
func (db *DB) TrimHistory(ctx context.Context, rows int, age, flowAge time.Duration) error {
	return db.do(ctx, "history/trim", rows, age, flowAge)
}

// RecentHistory returns the rows that are not dependents, newest first.
func (db *DB) RecentHistory(ctx context.Context, limit int) ([]HistoryRow, error) {
	return all(ctx, db, pgx.RowToStructByPos[HistoryRow], "history/recent", limit)
}

// HistoryOf returns the rows that name an id, newest first.
func (db *DB) HistoryOf(ctx context.Context, kind event.Kind, id int64, limit int) ([]HistoryRow, error) {
	return all(ctx, db, pgx.RowToStructByPos[HistoryRow], "history/of", kind, id, limit)
}

// LatencyPoint sums up the events of a lane that became searchable in one step of time.
type LatencyPoint struct {
	At     time.Time  `json:"at"`
	Lane   event.Lane `json:"lane"`
	Events int64      `json:"events"`
	P50    float64    `json:"p50_ms"`
	P95    float64    `json:"p95_ms"`
	Max    float64    `json:"max_ms"`
}

// Latencies returns the points of the last window, oldest first. A step with no event has no point.
func (db *DB) Latencies(ctx context.Context, window, step time.Duration) ([]LatencyPoint, error) {
	return all(ctx, db, pgx.RowToStructByPos[LatencyPoint], "history/latencies", window, step)
}

// Rate is the flow along a route, on all instances together.
type Rate struct {
	Route
	IDs       float64 `json:"ids_per_second"`
	Documents float64 `json:"documents_per_second"`
}

// Rates averages over the last window, of at most history.FlowAge. An idle route has no rate.
func (db *DB) Rates(ctx context.Context, window time.Duration) ([]Rate, error) {
	return all(ctx, db, pgx.RowToStructByPos[Rate], "history/rates", window)
}

// Drained returns the last time on record at which nothing waited for the poller, or nil. It first
// records at, if that is later.
func (db *DB) Drained(ctx context.Context, at *time.Time) (*time.Time, error) {
	return one(ctx, db, pgx.RowTo[*time.Time], "history/drained", at)
}

// Thing is what documents are built from: an entry, a category and so on.
type Thing struct {
	Kind event.Kind `json:"kind"`
	ID   int64      `json:"id,string"`
	Name string     `json:"name"` // a part number or identifier; empty if the row is gone
}

// Things finds the entries and categories that have a name or, if it is not nil, an id.
func (db *DB) Things(ctx context.Context, name string, id *int64) ([]Thing, error) {
	return all(ctx, db, pgx.RowToStructByPos[Thing], "history/things", name, id)
}

// ThingsByID names some ids of a kind.
func (db *DB) ThingsByID(ctx context.Context, kind event.Kind, ids []int64) ([]Thing, error) {
	return all(ctx, db, func(row pgx.CollectableRow) (Thing, error) {
		thing := Thing{Kind: kind}
		err := row.Scan(&thing.ID, &thing.Name)
		return thing, err
	}, "dead/names", kind, ids)
}

// AwaitsPoller reports whether a change of an entry or a category has not reached Kafka.
func (db *DB) AwaitsPoller(ctx context.Context, thing Thing) (bool, error) {
	for _, table := range DeltaTables {
		if table.Subject == Subject(thing.Kind) {
			changes, err := db.WaitingChanges(ctx, table, []int64{thing.ID})
			return len(changes) > 0, err
		}
	}
	return false, nil
}
