package sql

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
)

// TargetState is where an index is in its life.
type TargetState string

const (
	Incoming TargetState = "incoming" // a run is filling or repairing it
	Serving  TargetState = "serving"
	Previous TargetState = "previous" // kept for a rollback, and not written
	Foreign  TargetState = "foreign"  // another indexer's, whose alias we took over
)

// Slot is what one alias stands for. Store is 0 for the index of stores.
type Slot struct {
	Kind  event.Kind
	Store int64
}

// SlotOf returns the slot that holds a store's documents of a kind.
func SlotOf(kind event.Kind, store int64) Slot {
	if kind == event.Store {
		return Slot{Kind: kind}
	}
	return Slot{kind, store}
}

// Target is an index that we know of.
type Target struct {
	Name string
	Slot
	UUID   string
	State  TargetState
	Run    string
	Format int
	Recipe string
	// Loaded is set once the replay is over and the index may be swapped in at any moment.
	Loaded bool
	// StaleSince is set when only a rebuild can make the index right.
	StaleSince  *time.Time
	StaleReason string
	StaleForce  bool
}

// Written reports whether consumers write to the index.
func (t Target) Written() bool { return t.UUID != "" && (t.State == Incoming || t.State == Serving) }

// Targets lists every index that we know of.
func (db *DB) Targets(ctx context.Context) ([]Target, error) {
	return all(ctx, db, pgx.RowToStructByPos[Target], "target/list")
}

// Targets lists every index that we knew of at the snapshot.
func (s *Snapshot) Targets(ctx context.Context) ([]Target, error) {
	return read(ctx, s, pgx.RowToStructByPos[Target], "target/list")
}

// MarkStale asks for a rebuild of stores, or of all if stores is nil, after any run under way.
// With force, the rebuild goes through even if it loses most of a store's entries.
func (db *DB) MarkStale(ctx context.Context, stores []int64, reason string, force bool) error {
	return db.do(ctx, "target/mark_stale", stores, reason, force)
}

// SetUUID records the engine's id of an index, which opens it to consumers.
func (db *DB) SetUUID(ctx context.Context, name, uuid string) error {
	return db.do(ctx, "target/set_uuid", name, uuid)
}

// SetLoaded marks a run's incoming indexes as Loaded.
func (db *DB) SetLoaded(ctx context.Context, run string) error {
	return db.do(ctx, "target/set_loaded", run)
}

// ForgetTarget removes an index from the list.
func (db *DB) ForgetTarget(ctx context.Context, t Target) error {
	return db.do(ctx, "target/forget", t.Name, t.Kind, t.Store)
}
