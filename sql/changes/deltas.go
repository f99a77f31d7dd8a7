package changes

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/shop"
)

// Origin selects the rows of the transactions in Feeds if IsFeed is set, and otherwise the rows of all other
// transactions.
type Origin struct {
	Feeds  []int64
	IsFeed bool
}

// Take moves up to limit delta rows to the outbox, and returns how many.
func Take(ctx context.Context, db *sql.DB, table shop.DeltaTable, origin Origin, limit int) (int, error) {
	return sql.Value[int](ctx, db, Queries.Render("delta/take", table), origin.Feeds, origin.IsFeed, limit)
}

// Observe reports the delta rows that have appeared, changed or gone, without taking them. Unless shared is set, it
// reads only locked rows, which Take skips. With again, it reports unchanged rows too.
func Observe(ctx context.Context, db *sql.DB, table shop.DeltaTable, shared, again bool) (bool, error) {
	added, err := db.Exec(ctx, Queries.Render("delta/observe", table), shared, again)
	return added > 0, err
}

// AddPending queues the keys of outbox rows for a second look. A feed writes a delta row only if none exists, so an open
// transaction may be relying on a row that the poller has just taken.
func AddPending(ctx context.Context, db *sql.DB, outboxIDs []int64) error {
	return db.Do(ctx, query("delta/add_pending"), outboxIDs)
}

// ReportPending reports the pending keys whose second look is due. With atOnce, it ignores the pause between looks.
func ReportPending(ctx context.Context, db *sql.DB, atOnce bool) (bool, error) {
	added, err := db.Exec(ctx, query("delta/report_pending"), atOnce)
	return added > 0, err
}

// CountPending counts the keys that await a second look.
func CountPending(ctx context.Context, db *sql.DB) (int64, error) {
	return sql.Value[int64](ctx, db, query("delta/count_pending"))
}

// Waiting is a number of changes that have not reached Kafka.
type Waiting struct {
	Count  int64      `json:"count"`
	Oldest *time.Time `json:"oldest,omitempty"`
}

// WaitingInDeltas counts the rows of the delta tables that the poller has not seen yet.
func WaitingInDeltas(ctx context.Context, db *sql.DB) (total Waiting, err error) {
	for _, table := range shop.DeltaTables {
		waiting, err := sql.Row[Waiting](ctx, db, Queries.Render("delta/waiting", table))
		if err != nil {
			return total, err
		}
		total.Count += waiting.Count
		if total.Oldest == nil || waiting.Oldest != nil && waiting.Oldest.Before(*total.Oldest) {
			total.Oldest = waiting.Oldest
		}
	}
	return total, nil
}

// WaitingChange is a change that has not reached Kafka.
type WaitingChange struct {
	Place string
	ID    int64
}

// WaitingChanges finds the ids in a delta table and in the outbox.
func WaitingChanges(ctx context.Context, db *sql.DB, table shop.DeltaTable, ids []int64) ([]WaitingChange, error) {
	return sql.Rows[WaitingChange](ctx, db, Queries.Render("delta/waiting_ids", table), ids)
}
