package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Attribute is the kind of index with a document for each attribute or built-in facet, in each language.
const Attribute event.Kind = "attribute"

var attributeType = Type{
	Kind: Attribute, Format: 2,
	scope: perLanguage, read: readAttributes, tally: shop.TallyAttributes,
	Dependents: []dependents.Step{
		{When: dependents.Reported, Relation: changes.CarriersOfAttributes, Kind: Product, Action: event.Build},
	},
	Stages: []Stage{
		{"Attribute Stage 1b", "Attribute Values", []string{"attribute/value", "attribute/units"}},
		{"Attribute Stage 1a", "Attribute Document", []string{"attribute/"}},
	},
}

func readAttributes(ctx context.Context, r request) (writeFunc, error) {
	rows, err := shop.ReadAttributes(ctx, r.snap, r.stores, r.ids, !r.options.NoFallback)
	if err != nil {
		return nil, err
	}
	return writePerLanguage(transforms.NewAttributes(rows).Document), nil
}
