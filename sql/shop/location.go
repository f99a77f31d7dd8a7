package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadLocations reads those of some store locations that are active.
func ReadLocations(ctx context.Context, s *sql.Snapshot, ids []int64) (rows transforms.LocationRows, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) {
		sql.Collect(r, &rows.Locations, query("location/locations"), ids)
		sql.Collect(r, &rows.Descriptions, query("location/descriptions"), ids)
	})
	return rows, err
}

// TallyLocations counts a store's active locations.
func TallyLocations(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "location/count", store.Path)
}
