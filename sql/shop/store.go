package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadStores reads the store path, languages, catalogs and defaults of every indexed store.
func ReadStores(ctx context.Context, s *sql.Snapshot) (rows transforms.StoreRows, err error) {
	var r sql.Reads
	collect(&r, &rows.Stores, "store/indexed")
	collect(&r, &rows.Relations, "store/relations")
	collect(&r, &rows.Languages, "store/languages")
	collect(&r, &rows.Catalogs, "store/catalogs")
	collect(&r, &rows.Defaults, "store/default_catalogs")
	collect(&r, &rows.Suppliers, "store/suppliers")
	collect(&r, &rows.Centres, "store/centres")
	collect(&r, &rows.Alternatives, "store/alternatives")
	err = s.Run(ctx, &r)
	return rows, err
}

// ReadCatalogs reads only the catalogs' descriptions, because each transforms.Store already has the rest of its catalogs' data.
func ReadCatalogs(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) ([]transforms.DescriptionRow, error) {
	return sql.Rows[transforms.DescriptionRow](ctx, s, query("catalog/descriptions"), ids, languagesOf(stores...))
}
