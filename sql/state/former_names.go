package state

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// KeepFormerNames notes what some things were called in search before they left it, for as long as the history lasts.
func KeepFormerNames(ctx context.Context, db *sql.DB, leaving []shop.Match) error {
	var batch sql.Batch
	for _, m := range leaving {
		batch.Add(query("history/keep_name"), m.Kind, m.ID, storable(m.Identifier))
	}
	return db.Send(ctx, "history/keep_name", &batch)
}

// FormerNames returns those that are on record for some ids.
func FormerNames(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64) ([]shop.Named, error) {
	return sql.Rows[shop.Named](ctx, db, query("history/former_names"), kind, ids)
}
