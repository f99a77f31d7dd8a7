package shop

import (
	"context"
	"slices"
	"strconv"

	"tidelta/sql"
	"tidelta/transforms"
)

// KeywordsOfEntry lists the ids of an entry's URL keywords, in any store and language.
func KeywordsOfEntry(ctx context.Context, s *sql.Snapshot, entry int64) (ids []int64, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) { sql.CollectValues(r, &ids, query("url/of_entry"), entry) })
	return ids, err
}

// ReadURLs reads what the documents of some keywords are built from. Each step is a round trip, and
// finds the ids that the next one asks for.
func ReadURLs(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.URLRows, error) {
	u := urlRead{ids: ids, languages: languagesOf(stores), stores: idsOf(stores, func(s transforms.Store) int64 { return s.ID })}
	for _, step := range []func(*sql.Reads){u.keywords, u.products, u.entries, u.ancestors, u.definitions, u.texts} {
		if err := s.LookUp(ctx, step); err != nil {
			return nil, err
		}
	}
	return &u.rows, nil
}

type urlRead struct {
	ids, stores, languages []int64
	hasDefinitions         []bool // empty if the shop has no page definition at all
	rows                   transforms.URLRows
}

// things lists the ids behind a token. It leaves out the things that only decide who gets a
// keyword, unless all are wanted.
func (u *urlRead) things(token string, all bool) []int64 {
	asked, found := newIDSet(u.ids), idSet{}
	for _, row := range u.rows.Keywords {
		if row.Token == token && row.Thing != nil && (all || asked.has(row.ID)) {
			found.add(*row.Thing)
		}
	}
	return found.sorted()
}

// described lists the entries whose text can show in a page's.
func (u *urlRead) described() []int64 {
	products := idsOf(u.rows.Catalog.Relations, func(r transforms.RelationRow) int64 { return r.Parent })
	return newIDSet(append(products, u.things(transforms.ProductToken, false)...)).sorted()
}

func (u *urlRead) keywords(r *sql.Reads) {
	sql.Collect(r, &u.rows.Keywords, query("url/involved_keywords"), u.ids)
	sql.Collect(r, &u.rows.Redirects, query("url/redirects"), u.ids)
	sql.Collect(r, &u.rows.PageStores, query("url/page_stores"), u.stores)
	sql.Collect(r, &u.rows.StoreNames, query("url/store_names"), u.stores)
	sql.CollectValues(r, &u.hasDefinitions, query("url/has_definitions"))
}

func (u *urlRead) products(r *sql.Reads) {
	sql.Collect(r, &u.rows.Catalog.Relations, query("url/products"), u.things(transforms.ProductToken, false))
	sql.Collect(r, &u.rows.Children, query("category/links_below"), u.things(transforms.CategoryToken, false))
	sql.Collect(r, &u.rows.StaticPages, query("url/static_pages"), u.things(transforms.StaticPageToken, false))
}

func (u *urlRead) entries(r *sql.Reads) {
	rows, described := &u.rows.Catalog, u.described()
	sql.Collect(r, &rows.Entries, query("product/entries"), slices.Concat(described, u.things(transforms.ProductToken, true)))
	sql.Collect(r, &rows.Descriptions, query("product/descriptions"), described, u.languages)
	sql.Collect(r, &rows.Overrides, query("product/overrides"), described, u.stores)
	// Only a definition can show an entry's categories, so without any we need not climb the hierarchy.
	if len(u.hasDefinitions) > 0 {
		sql.Collect(r, &rows.Placements, query("product/placements"), described)
	}
}

func (u *urlRead) ancestors(r *sql.Reads) {
	placedIn := idsOf(u.rows.Catalog.Placements, func(r transforms.PlacementRow) int64 { return r.Category })
	sql.Collect(r, &u.rows.Catalog.Hierarchy.Links, query("category/links_above"), append(placedIn, u.things(transforms.CategoryToken, false)...))
}

func (u *urlRead) definitions(r *sql.Reads) {
	var (
		hierarchy = &u.rows.Catalog.Hierarchy
		named     = append(idsOf(hierarchy.Links, func(r transforms.LinkRow) int64 { return r.Child }), u.things(transforms.CategoryToken, false)...)
		children  = idsOf(u.rows.Children, func(r transforms.LinkRow) int64 { return r.Child })
		objects   = []string{transforms.DefaultObject}
	)
	for _, id := range slices.Concat(named, u.described()) {
		objects = append(objects, strconv.FormatInt(id, 10))
	}
	for _, row := range u.rows.Keywords {
		if row.Token == transforms.StaticPageToken {
			objects = append(objects, row.Value)
		}
	}
	sql.Collect(r, &hierarchy.Descriptions, query("category/descriptions"), named, u.languages)
	sql.Collect(r, &hierarchy.Categories, query("category/categories"), slices.Concat(named, children, u.things(transforms.CategoryToken, true)))
	sql.Collect(r, &u.rows.Definitions, query("url/page_definitions"), objects)
}

func (u *urlRead) texts(r *sql.Reads) {
	sql.Collect(r, &u.rows.Texts, query("url/page_texts"), idsOf(u.rows.Definitions, func(r transforms.PageDefinitionRow) int64 { return r.ID }))
}

// TallyURLs counts a store's keywords, in all its languages.
func TallyURLs(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	related, err := sql.Rows[transforms.StoreRelationRow](ctx, s, query("url/page_stores"), []int64{store.ID})
	if err != nil {
		return Tally{}, err
	}
	return tally(ctx, s, "url/count", store.Path, store.PagePath(related), languagesOf([]transforms.Store{store}), store.DefaultLanguage)
}
