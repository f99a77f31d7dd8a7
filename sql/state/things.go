package state

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// Thing is an entry, a category or another row that documents are built from.
type Thing struct {
	Kind event.Kind `json:"kind"`
	ID   int64      `json:"id,string"`
	Name string     `json:"name"` // a part number or identifier; empty if the row is gone and its name is not on record
}

// Things finds the entries and categories whose part number or identifier equals `name`, or whose id equals a non-nil `id`.
func Things(ctx context.Context, db *sql.DB, name string, id *int64) ([]Thing, error) {
	return sql.Rows[Thing](ctx, db, query("history/things"), name, id)
}

// ThingsCalled finds entries and categories by part number, identifier or name, ignoring case. It scans tables, so it is slow.
func ThingsCalled(ctx context.Context, db *sql.DB, text string, limit int) ([]Thing, error) {
	return sql.Rows[Thing](ctx, db, query("history/things_called"), text, limit)
}

// ThingsIdentified is a faster, narrower ThingsCalled. It matches only part numbers, and the recorded names of deleted rows.
func ThingsIdentified(ctx context.Context, db *sql.DB, text string, limit int) ([]Thing, error) {
	return sql.Rows[Thing](ctx, db, query("history/things_identified"), text, limit)
}

// AwaitsPoller reports whether an entry or category has a change that the poller has yet to publish to Kafka.
func AwaitsPoller(ctx context.Context, db *sql.DB, thing Thing) (bool, error) {
	for _, table := range shop.DeltaTables {
		if table.Subject == shop.Subject(thing.Kind) {
			changes, err := changes.WaitingChanges(ctx, db, table, []int64{thing.ID})
			return len(changes) > 0, err
		}
	}
	return false, nil
}

// KeepFormerNames records the names of deleted entries and categories, so that their history can still be found by name.
func KeepFormerNames(ctx context.Context, db *sql.DB, leaving []shop.Match) error {
	var batch sql.Batch
	for _, m := range leaving {
		batch.Add(query("history/keep_name"), m.Kind, m.ID, storable(m.Identifier))
	}
	return db.Send(ctx, "history/keep_name", &batch)
}

// FormerNames returns the names that KeepFormerNames has recorded for ids.
func FormerNames(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64) ([]shop.Named, error) {
	return sql.Rows[shop.Named](ctx, db, query("history/former_names"), kind, ids)
}
