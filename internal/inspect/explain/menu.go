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

// categoriesPerCall is well within the ids that the Query API takes at once.
const categoriesPerCall = 100

// menu is the part of a storefront's menu that lies above one category, in one language and catalog.
type menu struct {
	top []int64
	// children has a key for each category that is shown.
	children map[int64][]int64
}

func (m menu) shows(id int64) bool {
	_, shown := m.children[id]
	return shown
}

// leadsTo reports whether a shopper gets from the top to a category by steps that are all shown.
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

// lineage lists the category and all that are above it in a catalog.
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

// builtMenu is the menu that the database makes. It also returns the categories in it that are not published.
func (f *facts) builtMenu(view transforms.View, tree *transforms.Tree) (m menu, unpublished []int64) {
	m.children = map[int64][]int64{}
	for _, id := range f.lineage(tree.Catalog.ID) {
		// An error means too many paths, and then the category below has too many as well.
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

// servedMenu is the menu that the Query API gives a shopper who has no contract of their own.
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
		values := url.Values{"depthAndLimit": {"-1"}}
		for _, id := range page {
			values.Add("id", text(id))
		}
		shown, err := ask(values)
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
		ids[i], _ = strconv.ParseInt(c.ID, 10, 64) // tidelta wrote it
	}
	return ids
}

// compareMenus asks the Query API for the way to a category whose own documents are right and published.
// Only search knows whether the default contract leaves an entry below it, and whether the categories above it are there.
func (e *explainer) compareMenus(ctx context.Context, f *facts, store *transforms.Store, s *Store) error {
	if f.Kind != index.Category || len(having(s.Reasons, NoIndex, AliasElsewhere)) > 0 {
		return nil
	}
	contract := f.standard.Document(store, store.DefaultContract)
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
		isBuilt := len(d.having(NotInMenu)) == 0
		switch {
		case !d.Compared:
		case refusal != nil:
			d.Reasons = append(d.Reasons, reason(OutOfRange, "all calls under the store's default contract are refused").detailed("%s", refusal.Message))
		case isFiltered && !served.shows(f.ID):
			d.Reasons = append(d.Reasons, reason(OutOfRange, "the store's default contract leaves no entry in it or below it"))
		case d.Searchable != isBuilt:
			why, err := e.whyMenuDiffers(ctx, f, d.Catalog)
			if err != nil {
				return err
			}
			d.Reasons = append(d.Reasons, why)
		}
	}
	return nil
}

func (e *explainer) whyMenuDiffers(ctx context.Context, f *facts, catalog int64) (Reason, error) {
	lineage := f.lineage(catalog)
	dead, err := state.DeadAmong(ctx, e.DB, index.Category, lineage[1:])
	if len(dead) > 0 {
		return reason(DeadLettered, "the menu differs from the database, because %s above it could not be written: see `tidelta dead list`", f.names.list(index.Category, dead)), err
	}
	return reason(MenuDiffers, "the menu differs from the database: one of %s is missing from search or out of date", f.names.list(index.Category, lineage)), err
}
