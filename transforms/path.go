package transforms

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// A category with two parents doubles the paths to every category below it. These limits keep that from exhausting memory.
const (
	MaxCategoryPaths = 5_000   // the most paths from the top of a catalog to one category
	MaxEntryPaths    = 100_000 // the most paths from the top of a catalog to one entry
	MaxDepth         = 1_000   // levels of categories; a deeper path could exceed the engine's limit on a term's length
)

// PathError means that a category is too deep or has too many paths, so a document cannot be built.
type PathError struct {
	Catalog, Category int64
	Problem           string
}

func (e *PathError) Error() string {
	return fmt.Sprintf("category %d in catalog %d %s: remove some of the links above it", e.Category, e.Catalog, e.Problem)
}

// Path lists category ids from the top of a catalog down, with no repeats.
type Path []int64

func (p Path) String() string {
	text := make([]byte, 0, 64) // most paths fit in 64 bytes, so the buffer stays on the stack
	for _, id := range p {
		text = strconv.AppendInt(append(text, '/'), id, 10)
	}
	return string(text)
}

func comparePaths(a, b Path) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), slices.Compare(a, b))
}

// NamedPath has the ids and names of the categories on a path. A missing name is "", to keep the lists aligned.
type NamedPath struct {
	ID   []string `json:"id"`
	Name []string `json:"name"`
}

func (h *Hierarchy) named(v View, path Path) NamedPath {
	return NamedPath{FormatIDs(path), mapSlice(path, func(id int64) string { return h.descriptions.in(v, id).Name })}
}

// The paths method lists every path from the top to n, shortest first. The node n must be reachable from the top.
// If a limit is exceeded, the error names the highest category that exceeds it.
func (t *Tree) paths(n *node) ([]Path, error) {
	if n.paths == nil && n.pathErr == nil {
		c := climb{tree: t, start: n, visiting: map[*node]bool{}}
		n.pathErr = c.from(n, nil)
		if n.pathErr == nil {
			slices.SortFunc(c.found, comparePaths)
			n.paths = c.found
		}
	}
	return n.paths, n.pathErr
}

// A climb finds all paths to a category by walking up through its parents. It reuses each parent's cached paths, unless the
// parent and the child are in the same cycle. In that case it keeps walking up.
type climb struct {
	tree     *Tree
	start    *node
	visiting map[*node]bool
	found    []Path
}

func (c *climb) from(n *node, below Path) error {
	if len(below) == MaxDepth {
		return c.tooDeep()
	}
	c.visiting[n] = true
	defer delete(c.visiting, n)
	tail := slices.Concat(Path{n.id}, below)

	if n.top {
		if err := c.add([]Path{nil}, tail); err != nil {
			return err
		}
	}
	for _, link := range n.parents {
		var err error
		switch parent := link.parent; {
		case parent.cycle != n.cycle:
			var heads []Path
			heads, err = c.tree.paths(parent)
			if err == nil {
				err = c.add(heads, tail)
			}
		case c.leadsOut(parent, map[*node]bool{}):
			err = c.from(parent, tail)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// leadsOut reports whether the top can be reached from n without visiting a category twice. The climb checks this first, because
// a cycle can have exponentially many dead ends.
func (c *climb) leadsOut(n *node, seen map[*node]bool) bool {
	if c.visiting[n] || seen[n] {
		return false
	}
	seen[n] = true
	return n.top || n.cycle != c.start.cycle ||
		slices.ContainsFunc(n.parents, func(l link) bool { return c.leadsOut(l.parent, seen) })
}

func (c *climb) add(heads []Path, tail Path) error {
	if len(c.found)+len(heads) > MaxCategoryPaths {
		return &PathError{c.tree.Catalog.ID, c.start.id, fmt.Sprintf("has more than %d paths", MaxCategoryPaths)}
	}
	for _, head := range heads {
		if len(head)+len(tail) > MaxDepth {
			return c.tooDeep()
		}
		c.found = append(c.found, slices.Concat(head, tail))
	}
	return nil
}

func (c *climb) tooDeep() error {
	return &PathError{c.tree.Catalog.ID, c.start.id, fmt.Sprintf("is more than %d levels deep", MaxDepth)}
}
