package transforms

import (
	"fmt"
	"slices"
)

// PlacementRow is a row of CATGPENREL.
type PlacementRow struct {
	Entry, Catalog, Category int64
	Sequence                 *float64
}

// ProductPlacement is the part of a product document that says where in the catalog it is.
type ProductPlacement struct {
	Category    map[string]Placement   `json:"category"` // by "<catalog>-<category>"
	CategoryIDs []string               `json:"category_ids"`
	Path        map[string][]string    `json:"path"` // by catalog, as is PathName
	PathName    map[string][]NamedPath `json:"path_name"`
}

// Placement is an entry's place in one category.
type Placement struct {
	ID       int64    `json:"id,string"`
	Sequence *float64 `json:"sequence,omitempty"`
}

// PlacedBy returns the entry whose rows place e in the tree: e itself, or else its parent
// product. With nil, e has no document in that catalog.
func (p *Products) PlacedBy(store *Store, tree *Tree, e *Entry) *Entry {
	if slices.ContainsFunc(e.placements, tree.holds) {
		return e
	}
	if product := p.ParentProduct(store, e); product != nil && slices.ContainsFunc(product.placements, tree.holds) {
		return product
	}
	return nil
}

func (t *Tree) holds(row PlacementRow) bool {
	return row.Catalog == t.Catalog.ID && t.Reachable(row.Category)
}

// Placement builds the part that all the entries placed by e share.
func (t *Tree) Placement(v View, e *Entry) (*ProductPlacement, error) {
	catalog := formatID(t.Catalog.ID)
	d := &ProductPlacement{Category: map[string]Placement{}}
	var paths []Path
	for _, row := range e.placements {
		if !t.holds(row) {
			continue
		}
		more, err := t.paths(t.nodes[row.Category])
		if err != nil {
			return nil, err
		}
		if paths = append(paths, more...); len(paths) > MaxEntryPaths {
			return nil, &PathError{t.Catalog.ID, row.Category, fmt.Sprintf("brings entry %d to more than %d paths", e.ID, MaxEntryPaths)}
		}
		category := formatID(row.Category)
		d.Category[catalog+"-"+category] = Placement{row.Category, finite(row.Sequence)}
		d.CategoryIDs = append(d.CategoryIDs, category)
	}
	slices.SortFunc(paths, comparePaths)

	texts, named := make([]string, len(paths)), make([]NamedPath, len(paths))
	for i, path := range paths {
		texts[i], named[i] = path.String(), t.hierarchy.named(v, path)
	}
	d.Path, d.PathName = map[string][]string{catalog: texts}, map[string][]NamedPath{catalog: named}
	return d, nil
}
