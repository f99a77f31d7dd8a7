package transforms

import (
	"fmt"
	"slices"
)

const (
	// MaxFilterClauses caps the query clauses of a catalog filter. The engine allows 1,024 clauses in a search, and a search
	// needs room for two copies of the filter and for the shopper's words.
	MaxFilterClauses = 300
	// MaxFilterEntries caps the entries in a filter's product sets. It is the most terms that a product index allows in a query.
	MaxFilterEntries = 1_000_000
)

// FilterRows is what catalog filters are built from. Each list is sorted by id.
type FilterRows struct {
	Filters    []FilterRow
	Sets       []ProductSetRow
	Categories []FilterCategoryRow
	Conditions []ConditionRow // sorted by group, then id
	Operands   []OperandRow
	Values     []ComparedValueRow // all the values of each attribute that a condition compares as text or as a number
	Hierarchy  HierarchyRows      // the categories that the filters include, their ancestors, and the children of all these
}

// FilterRow is a row of CATFILTER.
type FilterRow struct {
	ID         int64  `json:"id,string"`
	Identifier string `json:"identifier,omitempty"`
	Catalog    int64  `json:"catalog,string"`
}

// ProductSetRow is a row of CFPRODUCTSET, with the entries of its set.
type ProductSetRow struct {
	ID, Filter, Type int64
	Entries          []int64
}

// FilterCategoryRow is a row of CFCATGROUP.
type FilterCategoryRow struct {
	ID, Filter, Category, Type, Relation int64
}

// These are Commerce's codes for whether a row excludes or includes entries, and whether all or any of its conditions must match.
const (
	excluding, including = 0, 1
	matchAll, matchAny   = 0, 1
)

// Includes reports whether the row allows the matching entries of its category, as opposed to excluding them.
func (r FilterCategoryRow) Includes() bool { return r.Type == including }

// The filters type builds catalog filters, and caches them for the most recent store.
type filters struct {
	rows       map[int64]*FilterRow
	sets       map[int64][]ProductSetRow
	categories map[int64][]FilterCategoryRow
	conditions map[int64][]ConditionRow
	operands   map[int64][]OperandRow
	values     map[int64][]ComparedValueRow
	hierarchy  *Hierarchy

	store *Store
	trees []*Tree
	built map[int64]*Filter
}

func newFilters(rows FilterRows) *filters {
	return &filters{
		rows:       indexBy(rows.Filters, func(r FilterRow) int64 { return r.ID }),
		sets:       groupBy(rows.Sets, func(r ProductSetRow) int64 { return r.Filter }),
		categories: groupBy(rows.Categories, func(r FilterCategoryRow) int64 { return r.Filter }),
		conditions: groupBy(rows.Conditions, func(r ConditionRow) int64 { return r.Category }),
		operands:   groupBy(rows.Operands, func(r OperandRow) int64 { return r.Condition }),
		values:     groupBy(rows.Values, func(r ComparedValueRow) int64 { return r.Attribute }),
		hierarchy:  newHierarchy(rows.Hierarchy),
	}
}

func (fs *filters) get(store *Store, id int64) (*Filter, error) {
	if fs.store != store {
		fs.store, fs.trees, fs.built = store, fs.hierarchy.Trees(store), map[int64]*Filter{}
	}
	row := fs.rows[id]
	if row == nil {
		return nil, fmt.Errorf("its catalog filter %d is not in CATFILTER", id)
	}
	if fs.built[id] == nil {
		filter, err := fs.build(row)
		if err != nil {
			return nil, fmt.Errorf("its catalog filter %d %q %w", id, row.Identifier, err)
		}
		fs.built[id] = filter
	}
	return fs.built[id], nil
}

func (fs *filters) build(row *FilterRow) (*Filter, error) {
	master := slices.IndexFunc(fs.trees, func(t *Tree) bool { return t.Catalog.ID == row.Catalog && t.Catalog.Master })
	if master < 0 {
		return nil, fmt.Errorf("is stated on the catalog %d, which is not a master catalog of the store", row.Catalog)
	}
	f := &Filter{FilterRow: *row}
	for _, set := range fs.sets[row.ID] {
		// Commerce derives a set of items from each set of products, and adds 2 to the derived set's type.
		const implied = 2
		switch set.Type {
		case excluding, excluding + implied:
			f.Excluded = append(f.Excluded, set.Entries...)
		case including, including + implied:
			f.Included = append(f.Included, set.Entries...)
		default:
			return nil, fmt.Errorf("has a product set of the type %d (CFPRODUCTSET %d)", set.Type, set.ID)
		}
	}
	f.Excluded = sortedSet(f.Excluded)
	f.Included = slices.DeleteFunc(sortedSet(f.Included), f.Excluded.Has)
	if named := len(f.Included) + len(f.Excluded); named > MaxFilterEntries {
		return nil, fmt.Errorf("names %d entries, and the limit is %d", named, MaxFilterEntries)
	}

	for _, r := range fs.categories[row.ID] {
		groups, err := fs.groupsOf(r.ID)
		switch {
		case err != nil:
			return nil, err
		case r.Type != excluding && r.Type != including:
			return nil, fmt.Errorf("has a category row of the type %d (CFCATGROUP %d)", r.Type, r.ID)
		case len(groups) > 1 && r.Relation != matchAll && r.Relation != matchAny:
			return nil, fmt.Errorf("does not say whether one group of conditions must hold or all (CFCATGROUP %d)", r.ID)
		}
		f.Categories = append(f.Categories, FilterCategory{
			ID: r.ID, Category: r.Category, Includes: r.Includes(), Any: len(groups) > 1 && r.Relation == matchAny, Groups: groups,
		})
	}
	f.findNearerRows(fs.trees[master])
	f.CategoriesQuery = f.categoriesQuery("entitlement.keys")
	if clauses := countClauses(f.CategoriesQuery); clauses > MaxFilterClauses {
		return nil, fmt.Errorf("has too many conditions: they take %d clauses of a search, and the limit is %d", clauses, MaxFilterClauses)
	}
	return f, nil
}

// findNearerRows sets the fields Nearer, Around and Links in each element of f.Categories. Searches use these fields
// so that the filter's row for a subcategory overrides the rows for the categories above it.
func (f *Filter) findNearerRows(tree *Tree) {
	included, includedBelow := map[*node]bool{}, map[*node]IDList{}
	for _, row := range f.Categories {
		if n := tree.nodes[row.Category]; row.Includes && row.Category != 0 && tree.Reachable(row.Category) && !included[n] {
			included[n] = true
			for above := range n.ancestors() {
				includedBelow[above] = append(includedBelow[above], n.id)
			}
		}
	}
	for i := range f.Categories {
		row := &f.Categories[i]
		start := tree.nodes[row.Category]
		nearer := slices.DeleteFunc(slices.Clone(includedBelow[start]), func(id int64) bool { return id == row.Category })
		if len(nearer) == 0 || row.Category == 0 {
			continue
		}
		seen := map[*node]bool{start: true}
		for queue := []*node{start}; len(queue) > 0; queue = queue[1:] {
			n := queue[0]
			if len(includedBelow[n]) == 0 {
				row.Around = append(row.Around, keyUnder.ofCategory(f.Catalog, n.id))
				continue
			}
			row.Around = append(row.Around, keyIn.ofCategory(f.Catalog, n.id))
			for _, child := range n.children {
				if included[child] || len(includedBelow[child]) > 0 {
					row.Links = append(row.Links, linkKey(f.Catalog, n.id, child.id))
				}
				if !seen[child] && !included[child] {
					seen[child] = true
					queue = append(queue, child)
				}
			}
		}
		row.Nearer, row.Around, row.Links = sortedSet(nearer), sortedSet(row.Around), sortedSet(row.Links)
	}
}
