package explain

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"tidelta/internal/index"
	"tidelta/internal/web/query"
	"tidelta/sql/state"
	"tidelta/transforms"
)

const categoriesPerCall = 100 // below the Query API's limit on the ids in one request

// menu is the part of a storefront's menu that leads down to the explained category, in one language and catalog.
type menu struct {
	top      []int64
	children map[int64][]int64 // has a key for each category that the menu shows
}

func (m menu) shows(id int64) bool {
	_, shown := m.children[id]
	return shown
}

func (m menu) leadsTo(id int64) bool {
	seen := map[int64]bool{}
	var leads func(from int64) bool
	leads = func(from int64) bool {
		if seen[from] || !m.shows(from) {
			return false
		}
		seen[from] = true
		return from == id || slices.ContainsFunc(m.children[from], leads)
	}
	return slices.ContainsFunc(m.top, leads)
}

// lineage returns the explained category's id, followed by the ids of its ancestors in a catalog.
func (f *facts) lineage(catalog int64) []int64 {
	ids := []int64{f.ID}
	for i := 0; i < len(ids); i++ {
		for _, link := range f.hierarchy.Links {
			if link.Catalog == catalog && link.Child == ids[i] && link.Parent != nil && !slices.Contains(ids, *link.Parent) {
				ids = append(ids, *link.Parent)
			}
		}
	}
	return ids
}

func (f *facts) builtMenu(view transforms.View, tree *transforms.Tree) (m menu, unpublished []int64) {
	m.children = map[int64][]int64{}
	for _, id := range f.lineage(tree.Catalog.ID) {
		// Ignore the error, which means that too many paths lead to this category. The category being explained then has too
		// many paths as well, and its own document reports the error.
		document, _ := f.categories.Document(view, tree, id)
		switch {
		case document == nil:
		case document.Displayable:
			m.children[id] = nil
		default:
			unpublished = append(unpublished, id)
		}
	}
	for _, link := range f.hierarchy.Links {
		switch {
		case link.Catalog != tree.Catalog.ID:
		case link.Parent == nil:
			m.top = append(m.top, link.Child)
		case m.shows(*link.Parent):
			m.children[*link.Parent] = append(m.children[*link.Parent], link.Child)
		}
	}
	return m, unpublished
}

// servedMenu asks the Query API for the menu under the store's default contract.
func (e *explainer) servedMenu(ctx context.Context, f *facts, store int64, d Document) (menu, error) {
	text := func(id int64) string { return strconv.FormatInt(id, 10) }
	ask := func(values url.Values) (query.Categories, error) {
		values.Set("storeId", text(store))
		values.Set("langId", text(d.Language))
		values.Set("catalogId", text(d.Catalog))
		return e.storefront.Categories(ctx, values)
	}
	top, err := ask(url.Values{})
	if err != nil {
		return menu{}, err
	}
	m := menu{top: categoryIDs(top.Contents), children: map[int64][]int64{}}
	for page := range slices.Chunk(f.lineage(d.Catalog), categoriesPerCall) {
		shown, err := ask(url.Values{"depthAndLimit": {"-1"}, "id": transforms.FormatIDs(page)})
		if err != nil {
			return menu{}, err
		}
		for i, id := range categoryIDs(shown.Contents) {
			m.children[id] = categoryIDs(shown.Contents[i].Children)
		}
	}
	return m, nil
}

func categoryIDs(categories []query.Category) []int64 {
	ids := make([]int64, len(categories))
	for i, c := range categories {
		ids[i], _ = strconv.ParseInt(c.ID, 10, 64)
	}
	return ids
}

// compareMenus checks that the menu from the Query API leads to the category. The category's own documents are not enough for
// that: its ancestors' documents must be correct too, and the default contract must allow an entry in or below the category.
func (e *explainer) compareMenus(ctx context.Context, f *facts, store *transforms.Store, s *Store) error {
	if f.Kind != index.Category || s.Reasons.has(NoIndex, AliasElsewhere) {
		return nil
	}
	contract := f.defaultContracts.Document(store, store.DefaultContract)
	isFiltered := contract != nil && contract.Filter != nil
	for i := range s.Documents {
		d := &s.Documents[i]
		if !d.Searchable || d.Problem != "" {
			continue
		}
		var served menu
		var refusal *query.Refusal
		d.Compared = e.askEngine(ctx, func(ctx context.Context) (err error) {
			served, err = e.servedMenu(ctx, f, s.ID, *d)
			if errors.As(err, &refusal) && refusal.Status == http.StatusForbidden {
				return nil
			}
			return err
		})
		d.Searchable = served.leadsTo(f.ID)
		isBuilt := !d.Reasons.has(NotInMenu)
		switch {
		case !d.Compared:
		case refusal != nil:
			d.Reasons.add(OutOfRange, "all calls under the store's default contract are refused").detail("%s", refusal.Message)
		case isFiltered && !served.shows(f.ID):
			d.Reasons.add(OutOfRange, "the store's default contract leaves no entry in it or below it")
		case d.Searchable != isBuilt:
			if err := e.noteMenuDiffers(ctx, f, d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *explainer) noteMenuDiffers(ctx context.Context, f *facts, d *Document) error {
	lineage := f.lineage(d.Catalog)
	dead, err := state.DeadAmong(ctx, e.DB, index.Category, lineage[1:])
	if len(dead) > 0 {
		d.Reasons.add(DeadLettered, "the menu differs from the database, because %s above it could not be written: see `tidelta dead list`", f.names.list(index.Category, dead))
	} else {
		d.Reasons.add(MenuDiffers, "the menu differs from the database: one of %s is missing from search or out of date", f.names.list(index.Category, lineage))
	}
	return err
}
