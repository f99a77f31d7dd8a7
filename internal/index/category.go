package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Category has one document per category, language and catalog. A category must be reachable from the catalog's top.
const Category event.Kind = "category"

// categoryDetails is what Event.Changed contains when only a category's images or descriptions changed.
// The documents of its subcategories and entries do not include those fields, so they need no rebuild.
var categoryDetails = []string{"catgrpdesc.details"}

var categoryType = Type{
	Kind: Category, Format: 2, Size: Medium, Braking: Withheld, Hierarchy: true,
	scope: perCatalog, read: readCategories, tally: shop.TallyCategories, customKey: "catgroup_id",
	naming: naming{id: "id.catgroup", identifier: "identifier.category"},
	Needs:  changes.Needs{Links: "unrecorded_category"},
	Dependents: []dependents.Step{
		{When: dependents.Reported, Unless: []string{"catgrpdesc"}, Relation: changes.ParentsOfCategories, Kind: Category, Action: event.Build},
		{When: dependents.Widening, Unless: categoryDetails, Relation: changes.EntriesOfCategories, Kind: Product, Action: event.Build},
		{When: dependents.Reported, Unless: categoryDetails, Relation: changes.ChildrenOfCategories, Kind: Category, Action: event.Next},
	},
	Stages: []Stage{
		{"Category Stage 1b", "Facets", []string{"category/facet"}},
		{"Category Stage 1d", "Hierarchy", []string{"category/links"}},
		{"Category Stage 1a", "Category Document", []string{"category/"}},
	},
}

func readCategories(ctx context.Context, r request) (writeFunc, error) {
	rows, err := shop.ReadCategories(ctx, r.snap, r.stores, r.ids)
	if err != nil {
		return nil, err
	}
	categories := transforms.NewCategories(rows)
	return func(w *writer) error {
		trees := w.trees(categories.Hierarchy)
		return emitWhole(w, func(position int, id int64) (*transforms.CategoryDocument, error) {
			return categories.Document(w.viewAt(position), trees[position%len(trees)], id)
		})
	}, nil
}
