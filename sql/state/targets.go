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
	Previous TargetState = "previous" // kept for a rollback; consumers do not write to it
	Foreign  TargetState = "foreign"  // another indexer's index, whose alias we took over
)

// AliasKey identifies an alias by the store and kind of its documents.
type AliasKey struct {
	Kind  event.Kind
	Store int64 // 0 if all stores share the index
}

// Shared reports whether the alias has the documents of all stores.
func (k AliasKey) Shared() bool { return k.Store == 0 }

// Alias returns the alias's name, which the storefront uses in its searches.
func (k AliasKey) Alias(env string) string {
	if k.Shared() {
		return fmt.Sprintf("%s.%s", env, k.Kind)
	}
	return fmt.Sprintf("%s.%d.%s", env, k.Store, k.Kind)
}

// Target is tidelta's database record of one search index.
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
	// StaleSince is when the index was marked as needing a rebuild, or nil.
	StaleSince  *time.Time
	StaleReason string
	// LedgerKey identifies the index's rows in the ledger. A new key makes the ledger forget what the index contains.
	LedgerKey int32
	// EmptyAt is the last ticket that had been issued when the index was created empty. The ledger uses it to tell whether an id
	// with no ledger row was never written to the index. It is reset to 0 if LedgerKey changes later.
	EmptyAt int64
}

// Written reports whether consumers write to the index.
func (t Target) Written() bool { return t.UUID != "" && (t.State == Incoming || t.State == Serving) }

// Targets lists all the indexes that tidelta has registered, with the incoming ones first.
func Targets(ctx context.Context, from sql.Reader) ([]Target, error) {
	return sql.Rows[Target](ctx, from, query("target/list"))
}

// MarkStale marks the stores' indexes as out of date, so that they are rebuilt after any current run. nil means every store.
func MarkStale(ctx context.Context, db *sql.DB, stores []int64, reason string) error {
	return MarkKindStale(ctx, db, stores, "", reason)
}

// MarkKindStale is like MarkStale, but marks only the indexes of one type. An empty kind means every type.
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

// ForgetTarget removes tidelta's database record of an index. It does not delete the index from the engine.
func ForgetTarget(ctx context.Context, db *sql.DB, t Target) error {
	return db.Do(ctx, query("target/forget"), t.Name, t.Kind, t.Store)
}
