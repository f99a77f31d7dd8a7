package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Catalog is the kind of index that describes a store's catalogs, with one document for each catalog and language.
const Catalog event.Kind = "catalog"

var catalogType = Type{
	Kind: Catalog, Format: 2,
	scope: perLanguage, read: readCatalogs, tally: tallyCatalogs,
	Stages: []Stage{{"Catalog Stage 1a", "Catalog Document", []string{"catalog/"}}},
}

func readCatalogs(ctx context.Context, r request) (writeFunc, error) {
	rows, err := shop.ReadCatalogs(ctx, r.snap, r.stores, r.ids)
	return writePerLanguage(transforms.Catalogs(rows)), err
}

func tallyCatalogs(_ context.Context, _ *sql.Snapshot, store transforms.Store) (shop.Tally, error) {
	count := int64(len(store.Catalogs))
	return shop.Tally{Documents: count, Sources: count}, nil
}
