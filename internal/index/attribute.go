package index

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

func readAttributes(ctx context.Context, snap *sql.Snapshot, stores []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	rows, err := snap.ReadAttributes(ctx, stores, ids)
	if err != nil {
		return nil, err
	}
	attributes := transforms.NewAttributes(rows)
	return func(w *writer) error { return emitPerLanguage(w, ids, attributes.Document) }, nil
}

func tallyAttributes(ctx context.Context, snap *sql.Snapshot, store transforms.Store) (sql.Tally, error) {
	return snap.TallyAttributes(ctx, store)
}
