package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Location has a document for each active store location, in each language.
const Location event.Kind = "location"

var locationType = Type{
	Kind: Location, Format: 1,
	scope: perLanguage, read: readLocations, tally: shop.TallyLocations,
	Stages: []Stage{{"Store Stage 1", "Store Locations", []string{"location/"}}},
}

func readLocations(ctx context.Context, snap *sql.Snapshot, _ []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	rows, err := shop.ReadLocations(ctx, snap, ids)
	if err != nil {
		return nil, err
	}
	locations := transforms.NewLocations(rows)
	return func(w *writer) error { return emitPerLanguage(w, ids, locations.Document) }, nil
}
