package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadCatalogs reads the descriptions of catalogs. Their other fields are in transforms.Store.
func ReadCatalogs(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) ([]transforms.DescriptionRow, error) {
	return sql.Rows[transforms.DescriptionRow](ctx, s, query("catalog/descriptions"), ids, languagesOf(stores...))
}
