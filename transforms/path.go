package transforms

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Each category with two parents doubles the paths below it. These limits keep such a catalog from exhausting memory.
const (
	MaxCategoryPaths = 5_000   // paths of one category in one catalog
	MaxEntryPaths    = 100_000 // paths of one entry in one catalog
	MaxDepth         = 1_000   // keeps the longest path within the engine's limit on a term
)

// PathError says that a document cannot be built because of where a category is linked.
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
	text := make([]byte, 0, 64) // enough for most paths to stay on the stack
	for _, id := range p {
		text = strconv.AppendInt(append(text, '/'), id, 10)
	}
	return string(text)
}

func comparePaths(a, b Path) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), slices.Compare(a, b))
}

// NamedPath is a path with its names. A missing name is empty, so that the lists stay aligned.
type NamedPath struct {
	ID   []string `json:"id"`
	Name []string `json:"name"`
}

func (h *Hierarchy) named(v View, path Path) NamedPath {
	return NamedPath{FormatIDs(path), mapSlice(path, func(id int64) string { return h.descriptions.in(v, id).Name })}
}

// paths lists a reachable category's paths, shortest first. An error names the topmost category over a limit.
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

// climb collects a category's paths by walking up through its parents. It recurses only within the category's own cycle, if
// any, and reuses the cached paths of every other parent.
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
		case !parent.reachable:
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

// leadsOut reports whether a path leads from n to the top without visiting a category twice. The climb skips dead ends,
// because a cycle can have exponentially many.
func (c *climb) leadsOut(n *node, seen map[*node]bool) bool {
	if !n.reachable || c.visiting[n] || seen[n] {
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
