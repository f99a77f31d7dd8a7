package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Catalog has a document for each of a store's catalogs and languages.
const Catalog event.Kind = "catalog"

var catalogType = Type{
	Kind: Catalog, Format: 2,
	scope: perLanguage, read: readCatalogs, tally: tallyCatalogs,
	Stages: []Stage{{"Catalog Stage 1a", "Catalog Document", []string{"catalog/"}}},
}

func readCatalogs(ctx context.Context, snap *sql.Snapshot, stores []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	rows, err := shop.ReadCatalogs(ctx, snap, stores, ids)
	if err != nil {
		return nil, err
	}
	catalogs := transforms.NewCatalogs(rows)
	return func(w *writer) error { return emitPerLanguage(w, ids, catalogs.Document) }, nil
}

func tallyCatalogs(_ context.Context, _ *sql.Snapshot, store transforms.Store) (shop.Tally, error) {
	count := int64(len(store.Catalogs))
	return shop.Tally{Documents: count, Sources: count}, nil
}
