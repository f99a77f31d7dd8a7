package index_test

import (
	"errors"
	"strings"
	"testing"

	"tidelta/internal/index"
	"tidelta/transforms"
)

func blames(t *testing.T, d index.Document) int64 {
	t.Helper()
	var failure *transforms.PathError
	if !errors.As(d.Err, &failure) || d.Body != nil {
		t.Fatalf("%s: error %v and %d bytes, want a PathError alone", d.ID, d.Err, len(d.Body))
	}
	return failure.Category
}

func TestTooManyPathsFailOnlyTheDocumentsBelowAndNameTheCategory(t *testing.T) {
	// Build a hierarchy in which level n has the categories 2n and 2n+1. Each category is a child of both categories one level up,
	// so it has 2^(n-1) paths from the top.
	s := smallShop(t, `
		INSERT INTO catgroup (catgroup_id) SELECT generate_series(2, 121);
		INSERT INTO catgrprel SELECT 10, parent, child FROM generate_series(1, 121) parent, generate_series(2, 121) child
			WHERE child / 2 = parent / 2 + 1;
		INSERT INTO catentry (catentry_id, catenttype_id, partnumber) VALUES (1, 'ItemBean', 'deep'), (2, 'ItemBean', 'shallow');
		INSERT INTO catgpenrel VALUES (10, 121, 1), (10, 4, 2);`)

	categories := s.build(index.Category, 26, 28, 121)
	equal(t, "paths at level 13", strings.Count(at(t, categories["1--1-10-26"].Body, "path"), `"/1/`), 4096)
	equal(t, "category at level 14", blames(t, categories["1--1-10-28"]), 28)
	equal(t, "category at level 60", blames(t, categories["1--1-10-121"]), 28)

	products := s.build(index.Product)
	equal(t, "entry at level 60", blames(t, products["1--1-10-1"]), 28)
	products.expect(t, "1--1-10-2", map[string]string{"path.10": `["/1/2/4","/1/3/4"]`})
}

// clique is SQL that makes categories 2 to 41 all children of each other. Category 2 is also a child of the top category.
const clique = `
	INSERT INTO catgroup (catgroup_id) SELECT generate_series(2, 41);
	INSERT INTO catgrprel SELECT 10, a, b FROM generate_series(2, 41) a, generate_series(2, 41) b WHERE a <> b;
	INSERT INTO catgrprel VALUES (10, 1, 2);`

func TestDeadEndsInACycleAreNotExplored(t *testing.T) {
	categories := smallShop(t, clique).build(index.Category, 2, 3)
	categories.expect(t, "1--1-10-2", map[string]string{"path": `"/1/2"`})
	equal(t, "category with 38! paths and more", blames(t, categories["1--1-10-3"]), 3)
}

func TestAPathMayBeAsDeepAsTheLimit(t *testing.T) {
	categories := smallShop(t, `
		INSERT INTO catgroup (catgroup_id) SELECT generate_series(2, 1010);
		INSERT INTO catgrprel SELECT 10, id - 1, id FROM generate_series(2, 1010) id;`).build(index.Category, 1000, 1010)
	equal(t, "levels", strings.Count(at(t, categories["1--1-10-1000"].Body, "path"), "/"), transforms.MaxDepth)
	equal(t, "first category past the limit", blames(t, categories["1--1-10-1010"]), 1001)
}

func TestCyclesAreListedOnceReachableOrNot(t *testing.T) {
	s := smallShop(t, `
		INSERT INTO catgroup (catgroup_id) SELECT generate_series(2, 8);
		INSERT INTO catgrprel VALUES (10, 1, 2), (10, 2, 3), (10, 3, 4), (10, 4, 2), (10, 1, 4),
			(10, 5, 6), (10, 6, 5), (10, 4, 7), (10, 7, 7), (10, 7, 8);`)
	batch := s.read(index.Category)
	categories := s.each(batch)
	equal(t, "cycles", batch.Cycles(), [][]int64{{2, 3, 4}, {5, 6}, {7}})
	categories.expect(t, "1--1-10-2", map[string]string{"path": `["/1/2","/1/4/2"]`})
	categories.expect(t, "1--1-10-3", map[string]string{"path": `["/1/2/3","/1/4/2/3"]`})
	categories.expect(t, "1--1-10-8", map[string]string{"path": `["/1/4/7/8","/1/2/3/4/7/8"]`})
	equal(t, "reachable categories", categories.counts(1).Sources, 6)
}
