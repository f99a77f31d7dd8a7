package state

import (
	"context"
	"fmt"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// TargetState is an index's stage of life.
type TargetState string

const (
	Incoming TargetState = "incoming" // a run is filling or repairing the index
	Serving  TargetState = "serving"
	Previous TargetState = "previous" // kept for a rollback, and not written
	Foreign  TargetState = "foreign"  // another indexer's index, whose alias we took over
)

// AliasKey identifies an alias by the store and kind of its documents.
type AliasKey struct {
	Kind  event.Kind
	Store int64 // 0 if all stores share the index
}

// Shared reports whether the alias has the documents of all stores.
func (k AliasKey) Shared() bool { return k.Store == 0 }

// Alias is the name that a shop searches.
func (k AliasKey) Alias(env string) string {
	if k.Shared() {
		return fmt.Sprintf("%s.%s", env, k.Kind)
	}
	return fmt.Sprintf("%s.%d.%s", env, k.Store, k.Kind)
}

// Target is an index that tidelta has registered.
type Target struct {
	Name string
	AliasKey
	UUID     string
	State    TargetState
	Run      string
	Format   int
	Settings string
	// CustomColumns lists the names and types of the custom fields that the index was mapped for.
	CustomColumns string
	// Loaded is set once a rebuild has filled the index, which may then be swapped in at any moment.
	Loaded bool
	// StaleSince is set when only a rebuild can make the index right.
	StaleSince  *time.Time
	StaleReason string
	// LedgerKey identifies the index's rows in the ledger. A new key discards the rows.
	LedgerKey int32
	// EmptyAt is a ticket at which the index was empty. It is 0 once the LedgerKey has changed.
	EmptyAt int64
}

// Written reports whether consumers write to the index.
func (t Target) Written() bool { return t.UUID != "" && (t.State == Incoming || t.State == Serving) }

// Targets lists all targets, with the incoming indexes first.
func Targets(ctx context.Context, from sql.Reader) ([]Target, error) {
	return sql.Rows[Target](ctx, from, query("target/list"))
}

// MarkStale asks for a rebuild of the stores, after any run under way. nil means every store.
func MarkStale(ctx context.Context, db *sql.DB, stores []int64, reason string) error {
	return MarkKindStale(ctx, db, stores, "", reason)
}

// MarkKindStale is MarkStale for one index type, or for all if kind is empty.
func MarkKindStale(ctx context.Context, db *sql.DB, stores []int64, kind event.Kind, reason string) error {
	return db.Do(ctx, query("target/mark_stale"), stores, reason, kind)
}

// SetUUID records the engine's id of an index. From then on, consumers write to the index.
func SetUUID(ctx context.Context, db *sql.DB, name, uuid string) error {
	return db.Do(ctx, query("target/set_uuid"), name, uuid)
}

// SetLoaded marks a run's incoming indexes as Loaded.
func SetLoaded(ctx context.Context, db *sql.DB, run string) error {
	return db.Do(ctx, query("target/set_loaded"), run)
}

// ForgetTarget removes a target's row, and leaves the index itself alone.
func ForgetTarget(ctx context.Context, db *sql.DB, t Target) error {
	return db.Do(ctx, query("target/forget"), t.Name, t.Kind, t.Store)
}
