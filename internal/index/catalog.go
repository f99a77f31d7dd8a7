package index

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

func readCatalogs(ctx context.Context, snap *sql.Snapshot, stores []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	rows, err := snap.ReadCatalogs(ctx, stores, ids)
	if err != nil {
		return nil, err
	}
	catalogs := transforms.NewCatalogs(rows)
	return func(w *writer) error { return emitPerLanguage(w, ids, catalogs.Document) }, nil
}

func tallyCatalogs(_ context.Context, _ *sql.Snapshot, store transforms.Store) (sql.Tally, error) {
	count := int64(len(store.Catalogs))
	return sql.Tally{Documents: count, Sources: count}, nil
}
