package sql

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// DeltaTable is a table in which the shop reports changes. Each statement touches only one, so
// that we never hold one while waiting for the other.
type DeltaTable struct {
	Name, Column string
	Subject      Subject
}

// DeltaTables lists the shop's two.
var DeltaTables = []DeltaTable{
	{"ti_delta_catentry", "catentry_id", SubjectEntry},
	{"ti_delta_catgroup", "catgroup_id", SubjectCategory},
}

// named returns the name under which a query is written out for this table.
func (t DeltaTable) named(name string) string { return renderedFor(name, t.Name, t) }

// Origin picks rows by the transaction that reported them: one of Feeds, or any other.
type Origin struct {
	Feeds  []int64
	IsFeed bool
}

func (o Origin) feeds() []int64 { return append([]int64{}, o.Feeds...) } // nil would be NULL

// Claim moves up to limit delta rows to the outbox, and returns how many.
func (db *DB) Claim(ctx context.Context, table DeltaTable, origin Origin, limit int) (int, error) {
	return one(ctx, db, func(row pgx.CollectableRow) (taken int, err error) {
		return taken, row.Scan(&taken, nil)
	}, table.named("delta/claim"), origin.feeds(), origin.IsFeed, limit)
}

// Observe copies to the outbox the delta rows that have appeared, changed or gone, and takes none.
// It looks at every row if shared, and otherwise at those that a claim skips as locked.
// With again, it also copies the rows that it has copied before.
func (db *DB) Observe(ctx context.Context, table DeltaTable, shared, again bool) (bool, error) {
	added, err := db.exec(ctx, table.named("delta/observe"), shared, again)
	return added > 0, err
}

// HoldForSecondLook keeps a copy of outbox rows for each open transaction that may rely on them.
func (db *DB) HoldForSecondLook(ctx context.Context, outboxIDs []int64) error {
	return db.do(ctx, "delta/hold", outboxIDs)
}

// ReleaseHeld returns to the outbox what was held for transactions that have now ended.
func (db *DB) ReleaseHeld(ctx context.Context) (bool, error) {
	added, err := db.exec(ctx, "delta/release")
	return added > 0, err
}

// Held counts the changes that await a second look.
func (db *DB) Held(ctx context.Context) (int64, error) {
	return one(ctx, db, pgx.RowTo[int64], "outbox/held")
}

// Waiting is a number of changes that have not reached Kafka.
type Waiting struct {
	Count  int64      `json:"count"`
	Oldest *time.Time `json:"oldest,omitempty"`
}

// WaitingIn counts the rows of a delta table that we have not seen yet.
func (db *DB) WaitingIn(ctx context.Context, table DeltaTable) (Waiting, error) {
	return one(ctx, db, pgx.RowToStructByPos[Waiting], table.named("delta/waiting"))
}

// CompareSmallTables reports to the outbox what has changed in the small tables since last time.
func (db *DB) CompareSmallTables(ctx context.Context) error {
	return db.do(ctx, "watch/compare")
}
