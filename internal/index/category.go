package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Category has a document for each reachable category, in each language and catalog.
const Category event.Kind = "category"

// categoryDetails is a change to a category's images or long texts. What is below it holds only its name.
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

func readCategories(ctx context.Context, snap *sql.Snapshot, stores []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	rows, err := shop.ReadCategories(ctx, snap, stores, ids)
	if err != nil {
		return nil, err
	}
	categories := transforms.NewCategories(rows)
	return func(w *writer) error {
		trees := w.trees(categories.Hierarchy)
		for _, id := range ids {
			for v, view := range w.views {
				for t, tree := range trees {
					document, err := categories.Document(view, tree, id)
					if err := emitWhole(w, v*len(trees)+t, id, document, err); err != nil {
						return err
					}
				}
			}
		}
		return nil
	}, nil
}
