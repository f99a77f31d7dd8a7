package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadStores reads what decides every indexed store's view.
func ReadStores(ctx context.Context, s *sql.Snapshot) (rows transforms.StoreRows, err error) {
	var r sql.Reads
	sql.Collect(&r, &rows.Stores, query("store/indexed"))
	sql.Collect(&r, &rows.Relations, query("store/relations"))
	sql.Collect(&r, &rows.Languages, query("store/languages"))
	sql.Collect(&r, &rows.Catalogs, query("store/catalogs"))
	sql.Collect(&r, &rows.Defaults, query("store/default_catalogs"))
	sql.Collect(&r, &rows.Suppliers, query("store/suppliers"))
	sql.Collect(&r, &rows.Centres, query("store/centres"))
	sql.Collect(&r, &rows.Alternatives, query("store/alternatives"))
	err = s.Run(ctx, &r)
	return rows, err
}
