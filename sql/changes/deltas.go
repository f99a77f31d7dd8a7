package changes

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/shop"
)

// Origin selects delta rows by the transaction that wrote them. Feeds lists transaction ids. If IsFeed is set, Origin selects
// the rows that those transactions wrote. Otherwise it selects all other rows.
type Origin struct {
	Feeds  []int64
	IsFeed bool
}

// Take moves up to limit delta rows to the outbox, and returns how many.
func Take(ctx context.Context, db *sql.DB, table shop.DeltaTable, origin Origin, limit int) (int, error) {
	return sql.Value[int](ctx, db, Queries.Render("delta/take", table), origin.Feeds, origin.IsFeed, limit)
}

// Observe reports the delta rows that have appeared, changed or disappeared, but leaves the delta table unchanged.
// If `shared` is set, it reads all rows. Otherwise it reads only the locked rows, which Take skips.
// If `again` is set, it also reports unchanged rows.
func Observe(ctx context.Context, db *sql.DB, table shop.DeltaTable, shared, again bool) (bool, error) {
	return anyRows(db.Exec(ctx, Queries.Render("delta/observe", table), shared, again))
}

// AddPending queues the keys of the given outbox rows for a second look. A feed writes no delta row for an entry that already
// has one. So if the poller takes that delta row while the feed is uncommitted, nothing else would report the feed's change.
func AddPending(ctx context.Context, db *sql.DB, outboxIDs []int64) error {
	return db.Do(ctx, query("delta/add_pending"), outboxIDs)
}

// ReportPending reports the keys whose second look is due. A key that waits for several transactions is reported repeatedly,
// with a delay between reports. If atOnce is set, that delay is skipped.
func ReportPending(ctx context.Context, db *sql.DB, atOnce bool) (bool, error) {
	return anyRows(db.Exec(ctx, query("delta/report_pending"), atOnce))
}

// CountPending counts the keys that await a second look.
func CountPending(ctx context.Context, db *sql.DB) (int64, error) {
	return sql.Value[int64](ctx, db, query("delta/count_pending"))
}

// Waiting counts the changes that have not reached Kafka, and gives the time of the oldest.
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

// WaitingChanges says which of the ids are still in the delta table or the outbox, and where.
func WaitingChanges(ctx context.Context, db *sql.DB, table shop.DeltaTable, ids []int64) ([]WaitingChange, error) {
	return sql.Rows[WaitingChange](ctx, db, Queries.Render("delta/waiting_ids", table), ids)
}
