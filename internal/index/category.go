package index

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

func readCategories(ctx context.Context, snap *sql.Snapshot, stores []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	rows, err := snap.ReadCategories(ctx, stores, ids)
	if err != nil {
		return nil, err
	}
	categories := transforms.NewCategories(rows)
	return func(w *writer) error {
		trees := w.trees(categories.Hierarchy)
		for _, id := range ids {
			for v, view := range w.views {
				for t, tree := range trees {
					document, err := categories.Document(view, tree, id)
					if err := emitWhole(w, v*len(trees)+t, id, document, err); err != nil {
						return err
					}
				}
			}
		}
		return nil
	}, nil
}

func tallyCategories(ctx context.Context, snap *sql.Snapshot, store transforms.Store) (sql.Tally, error) {
	return snap.TallyCategories(ctx, store)
}
