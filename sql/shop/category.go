package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// KnownCategory is a category of the shop's, or one that has been pushed.
type KnownCategory struct {
	transforms.CategoryRow
	Pushed bool
}

// KnownCategories finds the categories that have one of the ids or identifiers, live or not.
func KnownCategories(ctx context.Context, s *sql.Snapshot, ids []int64, identifiers []string) ([]KnownCategory, error) {
	return sql.Rows[KnownCategory](ctx, s, query("category/known"), ids, identifiers)
}

// LinksAbove lists the links that lead down to some categories, in any catalog.
func LinksAbove(ctx context.Context, s *sql.Snapshot, ids []int64) (links []transforms.LinkRow, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) { sql.Collect(r, &links, query("category/links_above"), ids) })
	return links, err
}

// ReadCategories reads what the documents of some categories are built from.
func ReadCategories(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.CategoryRows, error) {
	rows, languages := &transforms.CategoryRows{}, languagesOf(stores)
	err := s.LookUp(ctx, func(r *sql.Reads) {
		sql.Collect(r, &rows.Links, query("category/links_above"), ids)
		sql.Collect(r, &rows.Children, query("category/links_below"), ids)
		sql.Collect(r, &rows.SEO, query("shared/seo_keywords"), ids, "CategoryToken")
		sql.Collect(r, &rows.FacetUses, query("category/facet_uses"), ids)
		sql.Collect(r, &rows.FacetOverrides, query("category/facet_overrides"), ids)
	})
	if err != nil {
		return nil, err
	}
	children := idsOf(rows.Children, func(r transforms.LinkRow) int64 { return r.Child })
	attributes := idsOf(rows.FacetUses, func(r transforms.FacetUseRow) int64 { return r.Attribute })
	return rows, s.LookUp(ctx, func(r *sql.Reads) {
		collectLinked(r, &rows.HierarchyRows, children, languages)
		collectAttributes(r, &rows.DictionaryRows, attributes, languages)
		sql.Collect(r, &rows.DictionaryRows.Facets, query("attribute/facets"), attributes)
	})
}

// collectLinked reads the categories that have a link, with their descriptions, and others
// without. One that has no link above it is unreachable, so it need not be read.
func collectLinked(r *sql.Reads, rows *transforms.HierarchyRows, others, languages []int64) {
	linked := idsOf(rows.Links, func(r transforms.LinkRow) int64 { return r.Child })
	sql.Collect(r, &rows.Descriptions, query("category/descriptions"), linked, languages)
	sql.Collect(r, &rows.Categories, query("category/categories"), append(others, linked...))
}

// TallyCategories counts a store's reachable categories.
func TallyCategories(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "category/count", store.Path, catalogsOf(store))
}
