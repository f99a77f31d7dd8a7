package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// KnownCategory is a row of CATGROUP, or a category that was created through tidelta's admin API (Pushed).
type KnownCategory struct {
	transforms.CategoryRow
	Pushed bool
}

// KnownCategories finds categories by id or identifier, including those that are deleted or belong to another store.
func KnownCategories(ctx context.Context, s *sql.Snapshot, ids []int64, identifiers []string) ([]KnownCategory, error) {
	return sql.Rows[KnownCategory](ctx, s, query("category/known"), ids, identifiers)
}

// LinksAbove returns the parent-child links of the given categories and of all their ancestors, in every catalog.
func LinksAbove(ctx context.Context, s *sql.Snapshot, ids []int64) (links []transforms.LinkRow, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) { collect(r, &links, "category/links_above", ids) })
	return links, err
}

// ReadCategories reads the rows for category documents.
func ReadCategories(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.CategoryRows, error) {
	rows, languages := &transforms.CategoryRows{}, languagesOf(stores...)
	err := s.LookUp(ctx, func(r *sql.Reads) {
		collect(r, &rows.Links, "category/links_above", ids)
		collect(r, &rows.Children, "category/links_below", ids)
		collect(r, &rows.SEO, "shared/seo_keywords", ids, transforms.CategoryToken)
		collect(r, &rows.FacetUses, "category/facet_uses", ids)
		collect(r, &rows.FacetOverrides, "category/facet_overrides", ids)
	})
	if err != nil {
		return nil, err
	}
	attributes := idsOf(rows.FacetUses, func(r transforms.FacetUseRow) int64 { return r.Attribute })
	return rows, s.LookUp(ctx, func(r *sql.Reads) {
		collectLinked(r, &rows.HierarchyRows, childrenOf(rows.Children), languages)
		collectAttributes(r, &rows.Dictionary, attributes, languages)
	})
}

// collectLinked reads the child category of each link in rows.Links, with its descriptions.
// It also reads the categories whose ids are in `others`, without their descriptions.
func collectLinked(r *sql.Reads, rows *transforms.HierarchyRows, others, languages []int64) {
	linked := childrenOf(rows.Links)
	collect(r, &rows.Descriptions, "category/descriptions", linked, languages)
	collect(r, &rows.Categories, "category/categories", append(others, linked...))
}

// TallyCategories counts the categories that can be reached from the top of a store's catalogs.
func TallyCategories(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "category/count", store.Path, catalogsOf(store))
}
