package transforms

import "slices"

// CategoryRows is what category documents are built from.
type CategoryRows struct {
	HierarchyRows
	Dictionary     DictionaryRows
	Children       []LinkRow // sorted by sequence, then child
	SEO            []SEORow  // sorted by id
	FacetUses      []FacetUseRow
	FacetOverrides []FacetOverrideRow
}

// CategoryDocument describes a category in one store, language and catalog.
type CategoryDocument struct {
	ID struct {
		ID
		Catalog  string `json:"catalog"`
		Category string `json:"catgroup"`
		Member   string `json:"member,omitempty"`
	} `json:"id"`
	Identifier struct {
		Identifier
		Catalog  string `json:"catalog,omitempty"`
		Category Text   `json:"category,omitzero"`
	} `json:"identifier"`
	Workspace string `json:"workspace_name"`
	Wording
	Displayable bool                     `json:"displayable"`
	Path        any                      `json:"path"` // a string, or a list of strings if there are several paths
	Category    Position                 `json:"category"`
	Facets      map[string]CategoryFacet `json:"facets,omitempty"`
	// FacetOverrides is keyed by facet id. The overrides also apply to the category's descendants.
	FacetOverrides map[string]FacetOverride `json:"facet_overrides,omitempty"`
}

// Position is a category's place in a catalog. If it has several paths from the top, Sequence and Path describe the first.
type Position struct {
	Catalog  string    `json:"catalog"`
	Top      bool      `json:"top"`
	Parent   any       `json:"parent,omitempty"` // a string, or a list of strings if there are several parents
	Child    []string  `json:"child,omitempty"`
	Sequence *float64  `json:"sequence,omitempty"`
	Path     NamedPath `json:"path"`
}

type inCatalog struct{ catalog, id int64 }

// Categories builds category documents.
type Categories struct {
	*Hierarchy
	dictionary     dictionary
	children       map[inCatalog][]LinkRow
	seo            map[int64][]SEORow
	facetUses      map[inCatalog][]FacetUseRow
	facetOverrides map[int64][]FacetOverrideRow // keyed by category
}

// NewCategories returns a builder of category documents, with the rows grouped for quick lookup.
func NewCategories(rows *CategoryRows) *Categories {
	return &Categories{
		Hierarchy:      newHierarchy(rows.HierarchyRows),
		dictionary:     newDictionary(rows.Dictionary),
		children:       groupBy(rows.Children, func(r LinkRow) inCatalog { return inCatalog{r.Catalog, *r.Parent} }),
		seo:            groupBy(rows.SEO, func(r SEORow) int64 { return r.Of }),
		facetUses:      groupBy(rows.FacetUses, func(r FacetUseRow) inCatalog { return inCatalog{r.Catalog, r.Category} }),
		facetOverrides: groupBy(rows.FacetOverrides, func(r FacetOverrideRow) int64 { return r.Category }),
	}
}

// Document builds a category's document, or nil if the category cannot be reached from the top of the catalog.
func (c *Categories) Document(v View, tree *Tree, id int64) (*CategoryDocument, error) {
	if !tree.Reachable(id) {
		return nil, nil
	}
	n := tree.nodes[id]
	paths, err := tree.paths(n)
	if err != nil {
		return nil, err
	}
	row, description, catalog := c.categories[id], c.descriptions.in(v, id), formatID(tree.Catalog.ID)

	d := &CategoryDocument{
		Workspace:   baseWorkspace,
		Wording:     description.wording(seoKeyword(v, c.seo[id])),
		Displayable: description.Published,
		Path:        oneOrMany(mapSlice(paths, Path.String)),
		Category: Position{
			Catalog:  catalog,
			Top:      n.top,
			Parent:   oneOrMany(mapSlice(n.parents, func(l link) string { return formatID(l.parent.id) })),
			Child:    c.liveChildren(v.Store, inCatalog{tree.Catalog.ID, id}),
			Sequence: finite(n.sequenceIn(paths[0])),
			Path:     c.named(v, paths[0]),
		},
		FacetOverrides: c.overrides(v.Store, id),
	}
	d.Facets = c.facets(v, inCatalog{tree.Catalog.ID, id}, d.FacetOverrides)
	// JSON cannot represent NaN, so remove it. Do so only after calling c.facets, which counts a NaN as an override.
	for facet, override := range d.FacetOverrides {
		d.FacetOverrides[facet] = FacetOverride{finite(override.Sequence), override.Displayable}
	}
	d.ID.ID, d.ID.Catalog, d.ID.Category, d.ID.Member = v.id, catalog, formatID(id), formatOptionalID(row.Member)
	d.Identifier.Identifier = v.identifier("category")
	d.Identifier.Catalog, d.Identifier.Category = tree.Catalog.Identifier, sortable(row.Identifier)
	return d, nil
}

// sequenceIn returns n's sort position among its siblings. A category can have several parents, so `path` says which
// parent to use. The path must end at n.
func (n *node) sequenceIn(path Path) *float64 {
	if len(path) == 1 {
		return n.topSequence
	}
	at := slices.IndexFunc(n.parents, func(l link) bool { return l.parent.id == path[len(path)-2] })
	return n.parents[at].sequence
}

func (c *Categories) liveChildren(store *Store, parent inCatalog) (ids []string) {
	for _, row := range c.children[parent] {
		if c.live(store, row.Child) {
			ids = append(ids, formatID(row.Child))
		}
	}
	return ids
}
