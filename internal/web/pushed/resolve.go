package pushed

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// resolver turns a request's references to categories, catalogs and languages into ids.
// A reference may name a category that the same request creates.
type resolver struct {
	store       *transforms.Store
	live        map[int64]bool
	identifiers map[string][]int64
}

func resolve(ctx context.Context, snap *sql.Snapshot, store *transforms.Store, given []category) ([]state.PushedCategory, error) {
	r, err := newResolver(ctx, snap, store, given)
	if err != nil {
		return nil, err
	}
	categories := make([]state.PushedCategory, len(given))
	for i, c := range given {
		links, linksErr := r.links(c)
		descriptions, descriptionsErr := r.descriptions(c)
		if err := cmp.Or(linksErr, descriptionsErr); err != nil {
			return nil, err
		}
		categories[i] = state.PushedCategory{ID: c.id, Identifier: c.identifier, Links: links, Descriptions: descriptions}
	}
	return categories, checkReachable(ctx, snap, given, categories)
}

func newResolver(ctx context.Context, snap *sql.Snapshot, store *transforms.Store, given []category) (*resolver, error) {
	r := &resolver{store, map[int64]bool{}, map[string][]int64{}}
	paths := map[int64]string{}
	var ids []int64
	var identifiers []string
	for _, c := range given {
		if r.live[c.id] {
			return nil, invalid(c.path+"/uniqueId", "is %d, like that of %s", c.id, paths[c.id])
		}
		r.add(c.id, c.identifier)
		paths[c.id] = c.path
		ids = append(ids, c.id)
		for _, p := range c.parents {
			if p.category.id != nil {
				ids = append(ids, *p.category.id)
			} else if p.category.given() {
				identifiers = append(identifiers, p.category.identifier)
			}
		}
	}
	known, err := shop.KnownCategories(ctx, snap, ids, identifiers)
	for _, c := range known {
		path, inBatch := paths[c.ID]
		switch {
		case inBatch && owner(c, store) != "":
			return nil, &Error{http.StatusConflict, path + "/uniqueId", fmt.Sprintf("is %d, which belongs to %s", c.ID, owner(c, store))}
		case !inBatch && c.LiveIn(store):
			r.add(c.ID, c.Identifier)
		}
	}
	return r, err
}

func (r *resolver) add(id int64, identifier string) {
	r.live[id] = true
	r.identifiers[identifier] = append(r.identifiers[identifier], id)
}

func (r *resolver) links(c category) ([]transforms.LinkRow, error) {
	links := make([]transforms.LinkRow, len(c.parents))
	for i, p := range c.parents {
		catalog, err := r.catalog(p.catalog)
		if err != nil {
			return nil, err
		}
		links[i] = transforms.LinkRow{Catalog: catalog, Child: c.id, Sequence: &p.sequence}
		if !p.category.given() {
			continue
		}
		parent, err := r.category(p.category)
		if err != nil {
			return nil, err
		}
		if parent == c.id {
			return nil, invalid(p.category.field, "names the category itself")
		}
		links[i].Parent = &parent
	}
	return links, nil
}

func (r *resolver) descriptions(c category) (descriptions []state.PushedDescription, err error) {
	for _, d := range c.descriptions {
		d.Language, err = r.language(d.language)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(descriptions, func(other state.PushedDescription) bool { return other.Language == d.Language }) {
			return nil, invalid(d.path, "is a second description in language %d", d.Language)
		}
		descriptions = append(descriptions, d.PushedDescription)
	}
	return descriptions, nil
}

func (r *resolver) category(ref reference) (int64, error) {
	if ref.id == nil {
		return r.only(ref, "category", r.identifiers[ref.identifier])
	}
	if r.live[*ref.id] {
		return *ref.id, nil
	}
	return r.only(ref, "category", nil)
}

func (r *resolver) catalog(ref reference) (int64, error) {
	var found []int64
	for _, c := range r.store.Catalogs {
		if ref.names(c.ID, r.store.DefaultCatalog, c.Identifier == ref.identifier) {
			found = append(found, c.ID)
		}
	}
	return r.only(ref, "catalog", found)
}

func (r *resolver) language(ref reference) (int64, error) {
	var found []int64
	for _, l := range r.store.Languages {
		if ref.names(l.ID, r.store.DefaultLanguage, strings.EqualFold(l.Locale, strings.ReplaceAll(ref.identifier, "-", "_"))) {
			found = append(found, l.ID)
		}
	}
	return r.only(ref, "language", found)
}

func (r reference) names(id, byDefault int64, hasIdentifier bool) bool {
	switch {
	case r.id != nil:
		return id == *r.id
	case r.given():
		return hasIdentifier
	}
	return id == byDefault
}

func (r *resolver) only(ref reference, what string, found []int64) (int64, error) {
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, invalid(ref.field, "is %q, which names more than one %s, such as %d and %d: give the id", ref.identifier, what, found[0], found[1])
	case ref.id != nil:
		return 0, invalid(ref.field, "is %d, which is no %s of store %d", *ref.id, what, r.store.ID)
	case ref.given():
		return 0, invalid(ref.field, "is %q, which is no %s of store %d", ref.identifier, what, r.store.ID)
	}
	return 0, invalid(ref.field, "is needed, since store %d has no default %s", r.store.ID, what)
}

// checkReachable fails if a category's parent cannot be reached from the top of its catalog: the category would never be indexed.
func checkReachable(ctx context.Context, snap *sql.Snapshot, given []category, categories []state.PushedCategory) error {
	var parents []int64
	var links []transforms.LinkRow
	replaced := map[int64]bool{}
	for _, c := range categories {
		replaced[c.ID] = true
		links = append(links, c.Links...)
		for _, link := range c.Links {
			if link.Parent != nil {
				parents = append(parents, *link.Parent)
			}
		}
	}
	above, err := shop.LinksAbove(ctx, snap, parents)
	if err != nil {
		return err
	}
	reached := reachable(append(links, slices.DeleteFunc(above, func(l transforms.LinkRow) bool { return replaced[l.Child] })...))
	for i, c := range categories {
		for j, link := range c.Links {
			if link.Parent != nil && !reached[place{link.Catalog, *link.Parent}] {
				return invalid(given[i].parents[j].category.field,
					"names category %d, which is not in catalog %d, or is there only below this one", *link.Parent, link.Catalog)
			}
		}
	}
	return nil
}

type place struct{ catalog, category int64 }

func reachable(links []transforms.LinkRow) map[place]bool {
	var next []place
	below := map[place][]place{}
	for _, link := range links {
		if child := (place{link.Catalog, link.Child}); link.Parent == nil {
			next = append(next, child)
		} else {
			parent := place{link.Catalog, *link.Parent}
			below[parent] = append(below[parent], child)
		}
	}
	reached := map[place]bool{}
	for i := 0; i < len(next); i++ { // next grows as the loop runs
		if at := next[i]; !reached[at] {
			reached[at] = true
			next = append(next, below[at]...)
		}
	}
	return reached
}
