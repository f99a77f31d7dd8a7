package sql

import (
	"context"

	"tidelta/transforms"
)

// ReadStores reads what decides every indexed store's view.
func (s *Snapshot) ReadStores(ctx context.Context) (rows transforms.StoreRows, err error) {
	var r reads
	collect(&r, &rows.Stores, "store/indexed")
	collect(&r, &rows.Relations, "store/relations")
	collect(&r, &rows.Languages, "store/languages")
	collect(&r, &rows.Catalogs, "store/catalogs")
	collect(&r, &rows.Defaults, "store/default_catalogs")
	err = s.run(ctx, &r)
	return rows, err
}
