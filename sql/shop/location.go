package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadLocations reads the rows for location documents, and skips inactive locations.
func ReadLocations(ctx context.Context, s *sql.Snapshot, ids []int64) (rows transforms.LocationRows, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) {
		collect(r, &rows.Locations, "location/locations", ids)
		collect(r, &rows.Descriptions, "location/descriptions", ids)
	})
	return rows, err
}

// TallyLocations counts a store's active locations.
func TallyLocations(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "location/count", store.Path)
}
