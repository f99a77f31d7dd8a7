package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadStores reads the paths, languages, catalogs and defaults of every indexed store.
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
