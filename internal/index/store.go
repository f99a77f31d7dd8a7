package index

import (
	"context"
	"slices"

	"tidelta/sql"
	"tidelta/transforms"
)

func readStores(_ context.Context, _ *sql.Snapshot, _ []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	return func(w *writer) error {
		if !slices.Contains(ids, w.store.ID) {
			return nil
		}
		return emitPerLanguage(w, []int64{w.store.ID}, func(v transforms.View, _ int64) *transforms.StoreDocument {
			return transforms.NewStoreDocument(v)
		})
	}, nil
}

func tallyStore(context.Context, *sql.Snapshot, transforms.Store) (sql.Tally, error) {
	return sql.Tally{Documents: 1, Sources: 1}, nil
}
