package changes

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/shop"
)

// Origin picks rows by the transaction that reported them: one of Feeds, or any other.
type Origin struct {
	Feeds  []int64
	IsFeed bool
}

func (o Origin) feeds() []int64 { return append([]int64{}, o.Feeds...) }

// Claim moves up to limit delta rows to the outbox, and returns how many.
func Claim(ctx context.Context, db *sql.DB, table shop.DeltaTable, origin Origin, limit int) (int, error) {
	return sql.Value[int](ctx, db, Queries.Render("delta/claim", table), origin.feeds(), origin.IsFeed, limit)
}

// Observe copies to the outbox the delta rows that have appeared, changed or gone, and takes none.
// It looks at every row if shared, and otherwise at those that a claim skips as locked.
// With again, it also copies the rows that it has copied before.
func Observe(ctx context.Context, db *sql.DB, table shop.DeltaTable, shared, again bool) (bool, error) {
	added, err := db.Exec(ctx, Queries.Render("delta/observe", table), shared, again)
	return added > 0, err
}

// HoldForSecondLook keeps the keys of outbox rows while open transactions may rely on them.
func HoldForSecondLook(ctx context.Context, db *sql.DB, outboxIDs []int64) error {
	return db.Do(ctx, query("delta/hold"), outboxIDs)
}

// ReleaseHeld returns to the outbox what is due a second look. With atOnce, no pause between looks counts.
func ReleaseHeld(ctx context.Context, db *sql.DB, atOnce bool) (bool, error) {
	added, err := db.Exec(ctx, query("delta/release"), atOnce)
	return added > 0, err
}

// CountHeld counts the changes that await a second look.
func CountHeld(ctx context.Context, db *sql.DB) (int64, error) {
	return sql.Value[int64](ctx, db, query("outbox/held"))
}

// Waiting is a number of changes that have not reached Kafka.
type Waiting struct {
	Count  int64      `json:"count"`
	Oldest *time.Time `json:"oldest,omitempty"`
}

// WaitingIn counts the rows of a delta table that we have not seen yet.
func WaitingIn(ctx context.Context, db *sql.DB, table shop.DeltaTable) (Waiting, error) {
	return sql.Row[Waiting](ctx, db, Queries.Render("delta/waiting", table))
}

// WaitingChange is a change that has not reached Kafka.
type WaitingChange struct {
	Place string
	ID    int64
}

// WaitingChanges finds the changes of some ids in a delta table and in the outbox.
func WaitingChanges(ctx context.Context, db *sql.DB, table shop.DeltaTable, ids []int64) ([]WaitingChange, error) {
	return sql.Rows[WaitingChange](ctx, db, Queries.Render("delta/waiting_ids", table), ids)
}
