package sql

import (
	"context"

	"tidelta/transforms"
)

// ReadCategories reads what the documents of some categories are built from.
func (s *Snapshot) ReadCategories(ctx context.Context, stores []transforms.Store, ids []int64) (*transforms.CategoryRows, error) {
	rows, languages := &transforms.CategoryRows{}, languagesOf(stores)
	err := s.lookUp(ctx, func(r *reads) {
		collect(r, &rows.Links, "category/links_above", ids)
		collect(r, &rows.Children, "category/links_below", ids)
		collect(r, &rows.SEO, "shared/seo_keywords", ids, "CategoryToken")
		collect(r, &rows.FacetUses, "category/facet_uses", ids)
		collect(r, &rows.FacetOverrides, "category/facet_overrides", ids)
	})
	if err != nil {
		return nil, err
	}
	children := idsOf(rows.Children, func(r transforms.LinkRow) int64 { return r.Child })
	attributes := idsOf(rows.FacetUses, func(r transforms.FacetUseRow) int64 { return r.Attribute })
	return rows, s.lookUp(ctx, func(r *reads) {
		collectLinked(r, &rows.HierarchyRows, children, languages)
		collectAttributes(r, &rows.DictionaryRows, attributes, languages)
		collect(r, &rows.DictionaryRows.Facets, "attribute/facets", attributes)
	})
}

// collectLinked reads the categories that have a link, with their descriptions, and others
// without. One that has no link above it is unreachable, so it need not be read.
func collectLinked(r *reads, rows *transforms.HierarchyRows, others, languages []int64) {
	linked := idsOf(rows.Links, func(r transforms.LinkRow) int64 { return r.Child })
	collect(r, &rows.Descriptions, "category/descriptions", linked, languages)
	collect(r, &rows.Categories, "category/categories", append(others, linked...))
}

// TallyCategories counts a store's reachable categories.
func (s *Snapshot) TallyCategories(ctx context.Context, store transforms.Store) (Tally, error) {
	return s.tally(ctx, "category/count", store.Path, catalogsOf(store))
}
