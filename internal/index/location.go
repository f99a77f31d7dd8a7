package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Location is the index type with one document for each active physical store, in each language.
const Location event.Kind = "location"

var locationType = Type{
	Kind: Location, Format: 1,
	scope: perLanguage, read: readLocations, tally: shop.TallyLocations,
	Stages: []Stage{{"Store Stage 1", "Store Locations", []string{"location/"}}},
}

func readLocations(ctx context.Context, r request) (writeFunc, error) {
	rows, err := shop.ReadLocations(ctx, r.snap, r.ids)
	return writePerLanguage(transforms.Locations(rows)), err
}
