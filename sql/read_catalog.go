package sql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"tidelta/transforms"
)

// ReadCatalogs reads the descriptions of catalogs. The stores know the rest.
func (s *Snapshot) ReadCatalogs(ctx context.Context, stores []transforms.Store, ids []int64) ([]transforms.DescriptionRow, error) {
	return read(ctx, s, pgx.RowToStructByPos[transforms.DescriptionRow], "catalog/descriptions", ids, languagesOf(stores))
}
