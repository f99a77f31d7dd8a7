package transforms

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

const (
	testCatalog = 10
	top         = 0 // as a parent, this id means the top of the catalog
)

// testStore returns store 1, in English and German. It uses the catalog data of store 5, its asset store.
func testStore() *Store {
	return &Store{
		ID: 1, Path: []int64{1, 5, 0}, DefaultLanguage: -1, Catalogs: []Catalog{{ID: testCatalog, Master: true}},
		Languages: []Language{{ID: -3, Locale: "de_DE"}, {ID: -1, Locale: "en_US"}},
	}
}

func english() View { return testStore().Views(true)[1] }

// linked builds a hierarchy from pairs of a parent and a child.
func linked(pairs ...[2]int64) (rows HierarchyRows) {
	known := map[int64]bool{top: true}
	for _, pair := range pairs {
		link := LinkRow{Catalog: testCatalog, Child: pair[1]}
		if pair[0] != top {
			link.Parent = &pair[0]
		}
		rows.Links = append(rows.Links, link)
		for _, id := range pair {
			if !known[id] {
				known[id] = true
				rows.Categories = append(rows.Categories, CategoryRow{ID: id})
			}
		}
	}
	return rows
}

func treeOf(rows HierarchyRows) *Tree { return newHierarchy(rows).Trees(testStore())[0] }

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestACategoryThatIsNotLiveCutsOffWhatIsOnlyBelowIt(t *testing.T) {
	for name, c := range map[string]struct {
		second Ownership
		live   bool
	}{
		"with no owner":            {Ownership{}, true},
		"owned by the asset store": {Ownership{Owners: []int64{2, 5}}, true},
		"owned by another store":   {Ownership{Owners: []int64{2}}, false},
		"deleted":                  {Ownership{Deleted: true}, false},
	} {
		rows := linked([][2]int64{{top, 1}, {1, 2}, {2, 3}, {2, 4}, {1, 4}}...)
		rows.Categories[1].Ownership = c.second
		if tree := treeOf(rows); tree.Reachable(2) != c.live || tree.Reachable(3) != c.live || !tree.Reachable(4) {
			t.Errorf("%s: 2, 3 and 4 are reachable: %t, %t, %t", name, tree.Reachable(2), tree.Reachable(3), tree.Reachable(4))
		}
	}
}

func TestEachCycleIsNamedOnce(t *testing.T) {
	tree := treeOf(linked([][2]int64{{top, 1}, {1, 3}, {3, 2}, {2, 1}, {2, 4}, {4, 4}, {4, 5}, {7, 6}, {6, 7}}...))
	slices.SortFunc(tree.Cycles, slices.Compare)
	expect(t, tree.Cycles, [][]int64{{1, 2, 3}, {4}, {6, 7}})
	if !tree.Reachable(5) || tree.Reachable(6) {
		t.Error("a cycle must neither hide what is below it nor make itself reachable")
	}
}

func TestPathsAreAllWalksFromTheTopThatRepeatNothing(t *testing.T) {
	pair := rapid.Custom(func(t *rapid.T) [2]int64 {
		return [2]int64{rapid.Int64Range(top, 6).Draw(t, "parent"), rapid.Int64Range(1, 6).Draw(t, "child")}
	})
	rapid.Check(t, func(t *rapid.T) {
		pairs := rapid.SliceOfNDistinct(pair, 1, 16, rapid.ID).Draw(t, "links")
		want := map[int64][]Path{}
		var walk func(at int64, path Path)
		walk = func(at int64, path Path) {
			for _, p := range pairs {
				if p[0] == at && !slices.Contains(path, p[1]) {
					longer := append(slices.Clone(path), p[1])
					want[p[1]] = append(want[p[1]], longer)
					walk(p[1], longer)
				}
			}
		}
		walk(top, nil)

		tree := treeOf(linked(pairs...))
		for id, n := range tree.nodes {
			if tree.Reachable(id) != (want[id] != nil) {
				t.Fatalf("%d is reachable: %t", id, tree.Reachable(id))
			}
			got, err := tree.paths(n)
			slices.SortFunc(want[id], comparePaths)
			if err != nil || !cmp.Equal(got, want[id]) {
				t.Fatalf("%d has the paths %v, %v; want %v", id, got, err, want[id])
			}
		}
	})
}

func TestTooManyOrTooLongPathsNameTheHighestCategoryAtFault(t *testing.T) {
	chain, ladder := [][2]int64{}, [][2]int64{{top, 2}, {top, 3}}
	for id := range int64(MaxDepth + 5) {
		chain = append(chain, [2]int64{id, id + 1})
	}
	// Build a hierarchy in which level n has the categories 2n and 2n+1, each with 2^(n-1) paths from the top. Level 14 is the
	// first to exceed the limit of 5,000 paths.
	for id := int64(4); id < 80; id++ {
		above := id/2*2 - 2
		ladder = append(ladder, [2]int64{above, id}, [2]int64{above + 1, id})
	}
	for _, c := range []struct {
		pairs                [][2]int64
		fine, asked, atFault int64
	}{{chain, MaxDepth, MaxDepth + 5, MaxDepth + 1}, {ladder, 27, 79, 28}} {
		tree := treeOf(linked(c.pairs...))
		_, err := tree.paths(tree.nodes[c.asked])
		if refusal, ok := errors.AsType[*PathError](err); !ok || refusal.Category != c.atFault {
			t.Errorf("want category %d to be named, got %v", c.atFault, err)
		}
		if _, err := tree.paths(tree.nodes[c.fine]); err != nil {
			t.Error(err)
		}
	}
}

func TestACategoryTakesItsNamesAndSequenceFromItsShortestPath(t *testing.T) {
	rows := linked([][2]int64{{top, 1}, {1, 2}, {2, 3}, {1, 3}, {9, 3}}...)
	rows.Links[2].Sequence, rows.Links[3].Sequence = new(1.0), new(7.0)
	rows.Descriptions = []DescriptionRow{{Translation: Translation[int64]{3, -1}, Name: "Tents"}}
	categories := NewCategories(&CategoryRows{HierarchyRows: rows})
	tree := categories.Trees(testStore())[0]

	d, err := categories.Document(english(), tree, 3)
	if err != nil {
		t.Fatal(err)
	}
	expect[any](t, d.Path, []string{"/1/3", "/1/2/3"})
	expect(t, d.Category, Position{
		Catalog: "10", Parent: []string{"2", "1"}, Sequence: new(7.0),
		Path: NamedPath{ID: []string{"1", "3"}, Name: []string{"", "Tents"}},
	})
	if d, err := categories.Document(english(), tree, 9); d != nil || err != nil {
		t.Errorf("a category that hangs from nothing gives %v, %v", d, err)
	}
}
