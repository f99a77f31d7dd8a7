package shop

import (
	"context"
	"slices"

	"tidelta/sql"
	"tidelta/transforms"
)

// KeywordsOfEntry lists the ids of an entry's URL keywords, in any store and language.
func KeywordsOfEntry(ctx context.Context, s *sql.Snapshot, entry int64) ([]int64, error) {
	return lookUpIDs(ctx, s, query("url/of_entry"), entry)
}

// ReadURLs reads the rows for the documents of URL keywords.
func ReadURLs(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.URLRows, error) {
	u := urlRead{ids: ids, languages: languagesOf(stores...), stores: storeIDs(stores)}
	return &u.rows, lookUpInTurn(ctx, s, u.keywords, u.products, u.entries, u.ancestors, u.definitions, u.texts)
}

type urlRead struct {
	ids, stores, languages []int64
	hasDefinitions         []bool // empty if the shop has no SEO page definitions
	rows                   transforms.URLRows
}

// tokenIDs returns the ids of the entries, categories or static pages (depending on token) that the batch's keywords point to.
// If withRivals is set, it also covers the keywords outside the batch that compete for the same URLs.
func (u *urlRead) tokenIDs(token string, withRivals bool) []int64 {
	asked, found := newIDSet(u.ids), idSet{}
	for _, row := range u.rows.Keywords {
		if row.Token == token && row.TokenID != nil && (withRivals || asked[row.ID]) {
			found.add(*row.TokenID)
		}
	}
	return found.sorted()
}

// described returns the entries whose descriptions may appear in a page's SEO texts: the page's entry and its parent product.
func (u *urlRead) described() []int64 {
	products := idsOf(u.rows.Catalog.Relations, func(r transforms.RelationRow) int64 { return r.Parent })
	return newIDSet(append(products, u.tokenIDs(transforms.ProductToken, false)...)).sorted()
}

func (u *urlRead) keywords(r *sql.Reads) {
	collect(r, &u.rows.Keywords, "url/involved_keywords", u.ids)
	collect(r, &u.rows.Redirects, "url/redirects", u.ids)
	collect(r, &u.rows.PageStores, "url/page_stores", u.stores)
	collect(r, &u.rows.StoreNames, "url/store_names", u.stores)
	sql.CollectValues(r, &u.hasDefinitions, query("url/has_definitions"))
}

func (u *urlRead) products(r *sql.Reads) {
	collect(r, &u.rows.Catalog.Relations, "url/products", u.tokenIDs(transforms.ProductToken, false))
	collect(r, &u.rows.Children, "category/links_below", u.tokenIDs(transforms.CategoryToken, false))
	collect(r, &u.rows.StaticPages, "url/static_pages", u.tokenIDs(transforms.StaticPageToken, false))
}

func (u *urlRead) entries(r *sql.Reads) {
	rows, described := &u.rows.Catalog, u.described()
	collect(r, &rows.Entries, "product/entries", slices.Concat(described, u.tokenIDs(transforms.ProductToken, true)))
	collect(r, &rows.Descriptions, "product/descriptions", described, u.languages)
	collect(r, &rows.Overrides, "product/overrides", described, u.stores)
	// An entry's categories are used only to fill in SEO page definitions.
	if len(u.hasDefinitions) > 0 {
		collect(r, &rows.Placements, "product/placements", described)
	}
}

func (u *urlRead) ancestors(r *sql.Reads) {
	placedIn := idsOf(u.rows.Catalog.Placements, func(r transforms.PlacementRow) int64 { return r.Category })
	collect(r, &u.rows.Catalog.Hierarchy.Links, "category/links_above", append(placedIn, u.tokenIDs(transforms.CategoryToken, false)...))
}

func (u *urlRead) definitions(r *sql.Reads) {
	var (
		hierarchy = &u.rows.Catalog.Hierarchy
		named     = append(childrenOf(hierarchy.Links), u.tokenIDs(transforms.CategoryToken, false)...)
		children  = childrenOf(u.rows.Children)
		objects   = append(transforms.FormatIDs(slices.Concat(named, u.described())), transforms.DefaultObject)
	)
	for _, row := range u.rows.Keywords {
		if row.Token == transforms.StaticPageToken {
			objects = append(objects, row.Value)
		}
	}
	collect(r, &hierarchy.Descriptions, "category/descriptions", named, u.languages)
	collect(r, &hierarchy.Categories, "category/categories", slices.Concat(named, children, u.tokenIDs(transforms.CategoryToken, true)))
	collect(r, &u.rows.Definitions, "url/page_definitions", objects)
}

func (u *urlRead) texts(r *sql.Reads) {
	collect(r, &u.rows.Texts, "url/page_texts", idsOf(u.rows.Definitions, func(r transforms.PageDefinitionRow) int64 { return r.ID }))
}

// TallyURLs counts a store's URL keywords, in all its languages.
func TallyURLs(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	related, err := sql.Rows[transforms.StoreRelationRow](ctx, s, query("url/page_stores"), []int64{store.ID})
	if err != nil {
		return Tally{}, err
	}
	return tally(ctx, s, "url/count", store.Path, store.PagePath(related), languagesOf(store), store.DefaultLanguage)
}
