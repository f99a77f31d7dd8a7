package transforms

import (
	"cmp"
	"fmt"
	"slices"
)

// PlacementRow is a row of CATGPENREL.
type PlacementRow struct {
	Entry, Catalog, Category int64
	Sequence                 *float64
}

// ProductPlacement is the part of a product document that gives the entry's place in the catalog.
type ProductPlacement struct {
	Category    map[string]Placement   `json:"category"` // keyed by "<catalog>-<category>"
	CategoryIDs []string               `json:"category_ids"`
	Path        map[string][]string    `json:"path"` // Path and PathName are keyed by catalog id
	PathName    map[string][]NamedPath `json:"path_name"`
}

// Placement is an entry's place in one category.
type Placement struct {
	ID       int64    `json:"id,string"`
	Sequence *float64 `json:"sequence,omitempty"`
}

// Placers says where an entry gets its categories from: its own CATGPENREL rows, its parent product's rows, or both.
// It lists the entry, the parent, or both in that order. Entries with equal Placers share one ProductPlacement.
type Placers [2]*Entry

// None reports whether the entry is in no category of the catalog, and so has no document there.
func (p Placers) None() bool { return p[0] == nil }

// PlacedBy returns the Placers of e: whichever of e and its parent product are in a category of the tree.
func (p *Products) PlacedBy(store *Store, tree *Tree, e *Entry) (placers Placers) {
	found := 0
	for _, placer := range [...]*Entry{e, p.ParentProduct(store, e)} {
		if placer != nil && slices.ContainsFunc(placer.placements, tree.contains) {
			placers[found] = placer
			found++
		}
	}
	return placers
}

// The rows method returns the CATGPENREL rows that put the entry in the tree's categories, sorted by sequence.
// If the entry and its parent product both have a row for a category, only the entry's row is returned.
func (p Placers) rows(t *Tree) []PlacementRow {
	rows := slices.DeleteFunc(slices.Clone(p[0].placements), func(row PlacementRow) bool { return !t.contains(row) })
	if p[1] == nil {
		return rows
	}
	own := indexBy(rows, func(row PlacementRow) int64 { return row.Category })
	for _, row := range p[1].placements {
		if t.contains(row) && own[row.Category] == nil {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b PlacementRow) int {
		return cmp.Or(compareSequences(a.Sequence, b.Sequence), cmp.Compare(a.Category, b.Category))
	})
	return rows
}

func (t *Tree) contains(row PlacementRow) bool {
	return row.Catalog == t.Catalog.ID && t.Reachable(row.Category)
}

// Placement builds the ProductPlacement of the entries with the given Placers.
func (t *Tree) Placement(v View, by Placers) (*ProductPlacement, error) {
	catalog := formatID(t.Catalog.ID)
	d := &ProductPlacement{Category: map[string]Placement{}}
	var paths []Path
	for _, row := range by.rows(t) {
		more, err := t.paths(t.nodes[row.Category])
		if err != nil {
			return nil, err
		}
		paths = append(paths, more...)
		if len(paths) > MaxEntryPaths {
			return nil, &PathError{t.Catalog.ID, row.Category, fmt.Sprintf("brings entry %d to more than %d paths", by[0].ID, MaxEntryPaths)}
		}
		category := formatID(row.Category)
		d.Category[catalog+"-"+category] = Placement{row.Category, finite(row.Sequence)}
		d.CategoryIDs = append(d.CategoryIDs, category)
	}
	slices.SortFunc(paths, comparePaths)
	d.Path = map[string][]string{catalog: mapSlice(paths, Path.String)}
	d.PathName = map[string][]NamedPath{catalog: mapSlice(paths, func(path Path) NamedPath { return t.hierarchy.named(v, path) })}
	return d, nil
}
