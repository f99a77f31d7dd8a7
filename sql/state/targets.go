package state

import (
	"context"
	"fmt"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// TargetState is where an index is in its life.
type TargetState string

const (
	Incoming TargetState = "incoming" // a run is filling or repairing it
	Serving  TargetState = "serving"
	Previous TargetState = "previous" // kept for a rollback, and not written
	Foreign  TargetState = "foreign"  // another indexer's, whose alias we took over
)

// AliasKey is what one alias stands for: a store's documents of a kind.
type AliasKey struct {
	Kind  event.Kind
	Store int64 // 0 if all stores share the index
}

// Shared reports whether the alias holds the documents of all stores.
func (k AliasKey) Shared() bool { return k.Store == 0 }

// Alias is the name that a shop searches.
func (k AliasKey) Alias(env string) string {
	if k.Shared() {
		return fmt.Sprintf("%s.%s", env, k.Kind)
	}
	return fmt.Sprintf("%s.%d.%s", env, k.Store, k.Kind)
}

// Target is an index that we know of.
type Target struct {
	Name string
	AliasKey
	UUID     string
	State    TargetState
	Run      string
	Format   int
	Settings string
	// CustomColumns spells out the custom fields that it was mapped for.
	CustomColumns string
	// Loaded is set once the replay is over and the index may be swapped in at any moment.
	Loaded bool
	// StaleSince is set when only a rebuild can make the index right.
	StaleSince  *time.Time
	StaleReason string
	// LedgerKey names its rows in the ledger. It changes whenever the index may hold what they do not know of.
	LedgerKey int32
	// EmptyAt is a ticket at which it held nothing, or 0 if its LedgerKey is younger than the index.
	EmptyAt int64
}

// Written reports whether consumers write to the index.
func (t Target) Written() bool { return t.UUID != "" && (t.State == Incoming || t.State == Serving) }

// Targets lists every index that we know of.
func Targets(ctx context.Context, from sql.Reader) ([]Target, error) {
	return sql.Rows[Target](ctx, from, query("target/list"))
}

// MarkStale asks for a rebuild of stores, or of all if stores is nil, after any run under way.
func MarkStale(ctx context.Context, db *sql.DB, stores []int64, reason string) error {
	return MarkKindStale(ctx, db, stores, "", reason)
}

// MarkKindStale is MarkStale for the indexes of one type, or of all if kind is empty.
func MarkKindStale(ctx context.Context, db *sql.DB, stores []int64, kind event.Kind, reason string) error {
	return db.Do(ctx, query("target/mark_stale"), stores, reason, kind)
}

// SetUUID records the engine's id of an index, which opens it to consumers.
func SetUUID(ctx context.Context, db *sql.DB, name, uuid string) error {
	return db.Do(ctx, query("target/set_uuid"), name, uuid)
}

// SetLoaded marks a run's incoming indexes as Loaded.
func SetLoaded(ctx context.Context, db *sql.DB, run string) error {
	return db.Do(ctx, query("target/set_loaded"), run)
}

// ForgetTarget removes an index from the list.
func ForgetTarget(ctx context.Context, db *sql.DB, t Target) error {
	return db.Do(ctx, query("target/forget"), t.Name, t.Kind, t.Store)
}
