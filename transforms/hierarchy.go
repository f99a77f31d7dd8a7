package transforms

import "slices"

// HierarchyRows has a batch's categories and all their ancestors.
type HierarchyRows struct {
	Categories   []CategoryRow
	Links        []LinkRow // sorted by sequence, then parent
	Descriptions []DescriptionRow
}

// CategoryRow is a row of CATGROUP, or a category pushed through the API.
type CategoryRow struct {
	ID         int64
	Member     *int64
	Identifier string
	Ownership
}

// LinkRow places a category under a parent category. If Parent is nil, the category is at the top of the catalog.
type LinkRow struct {
	Catalog, Child int64
	Parent         *int64
	Sequence       *float64
}

// Hierarchy has categories and their parent-child links, for all stores and catalogs.
type Hierarchy struct {
	categories   map[int64]*CategoryRow
	links        map[int64][]LinkRow // keyed by catalog
	descriptions translations[int64, DescriptionRow]
}

func newHierarchy(rows HierarchyRows) *Hierarchy {
	return &Hierarchy{
		categories:   indexBy(rows.Categories, func(r CategoryRow) int64 { return r.ID }),
		links:        groupBy(rows.Links, func(r LinkRow) int64 { return r.Catalog }),
		descriptions: translate(rows.Descriptions),
	}
}

func (h *Hierarchy) live(store *Store, id int64) bool {
	category := h.categories[id]
	return category != nil && category.LiveIn(store)
}

// Tree has the live categories of one catalog, as one store sees them.
// It is not strictly a tree: a category may have several parents, and may even be its own ancestor.
type Tree struct {
	Catalog Catalog
	Cycles  [][]int64 // the groups of categories that are each other's ancestors, each sorted by id

	hierarchy *Hierarchy
	nodes     map[int64]*node
}

type node struct {
	id          int64
	top         bool
	topSequence *float64
	parents     []link // sorted by sequence; a finished tree keeps only the reachable parents
	children    []*node
	reachable   bool
	// cycle points to the root node of this node's strongly connected component.
	cycle *node

	paths   []Path // paths and pathErr cache the result of Tree.paths
	pathErr error
}

type link struct {
	parent   *node
	sequence *float64
}

// Trees returns the tree of each of the store's catalogs.
func (h *Hierarchy) Trees(store *Store) []*Tree {
	return mapSlice(store.Catalogs, func(catalog Catalog) *Tree {
		t := &Tree{Catalog: catalog, hierarchy: h, nodes: map[int64]*node{}}
		for _, row := range h.links[catalog.ID] {
			if h.live(store, row.Child) && (row.Parent == nil || h.live(store, *row.Parent)) {
				t.add(row)
			}
		}
		for _, n := range t.nodes {
			if n.top {
				n.reach()
			}
		}
		t.Cycles = findCycles(t.nodes)
		for _, n := range t.nodes {
			n.parents = slices.DeleteFunc(n.parents, func(l link) bool { return !l.parent.reachable })
		}
		return t
	})
}

func (t *Tree) add(row LinkRow) {
	child := t.node(row.Child)
	if row.Parent == nil {
		child.top, child.topSequence = true, row.Sequence
		return
	}
	parent := t.node(*row.Parent)
	child.parents = append(child.parents, link{parent, row.Sequence})
	parent.children = append(parent.children, child)
}

func (t *Tree) node(id int64) *node {
	if t.nodes[id] == nil {
		t.nodes[id] = &node{id: id}
	}
	return t.nodes[id]
}

func (n *node) reach() {
	if n.reachable {
		return
	}
	n.reachable = true
	for _, child := range n.children {
		child.reach()
	}
}

// Reachable reports whether a path leads from the top of the catalog to the category. Every category on the path must exist
// for the store (see Ownership.LiveIn).
func (t *Tree) Reachable(id int64) bool {
	n := t.nodes[id]
	return n != nil && n.reachable
}

// findCycles finds the category cycles with Tarjan's algorithm for strongly connected components. It also sets node.cycle.
func findCycles(nodes map[int64]*node) (cycles [][]int64) {
	var open []*node // Tarjan's stack: the visited nodes that are not yet assigned to a component
	position := make(map[*node]int, len(nodes))

	// The visit function returns Tarjan's low-link of n: the lowest position in `open` of any node reachable from n.
	var visit func(n *node) int
	visit = func(n *node) int {
		if at, visited := position[n]; visited {
			if n.cycle != nil {
				return len(nodes)
			}
			return at
		}
		own := len(open)
		position[n] = own
		open = append(open, n)
		earliest := own
		for _, link := range n.parents {
			earliest = min(earliest, visit(link.parent))
		}
		if earliest == own {
			members := open[own:]
			for _, member := range members {
				member.cycle = n
			}
			if len(members) > 1 || slices.Contains(n.children, n) {
				cycles = append(cycles, sortedSet(mapSlice(members, func(m *node) int64 { return m.id })))
			}
			open = open[:own]
		}
		return earliest
	}
	for _, n := range nodes {
		visit(n)
	}
	return cycles
}
