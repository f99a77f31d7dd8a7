package index_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

func TestContractThatCannotBeBuiltIsDeleted(t *testing.T) {
	s := openShop(t, testbed.Sample())
	var got []string
	s.snapshot(func(snap *sql.Snapshot, stores []transforms.Store) {
		batch, err := s.builder.ReadWithdrawn(t.Context(), snap, index.Contract, stores, []int64{31}, errors.New("too large"))
		testbed.Must(t, err)
		testbed.Must(t, batch.Each(func(d index.Document) error {
			if d.Body == nil && d.Err == nil {
				got = append(got, d.ID)
			}
			return nil
		}))
	})
	equal(t, "the deleted documents", got, []string{"1-31", "2-31"})
}

func TestLuma(t *testing.T) {
	s := openShop(t, testbed.Luma(t))
	products := s.build(index.Product)

	t.Run("has the documents that its README counts", func(t *testing.T) {
		for kind, want := range map[event.Kind][2]int64{
			index.Product: {8160, 2040}, index.Category: {108, 22}, index.Attribute: {42, 21},
			index.Catalog: {4, 1}, index.Store: {2, 1},
		} {
			all := s.build(kind)
			equal(t, string(kind), [2]int64{all.counts(1).Documents, all.counts(2).Documents}, want)
		}
	})
	t.Run("has its landmarks", func(t *testing.T) {
		products.expect(t, "1--1-10502-10016", map[string]string{
			"identifier.sku.raw": `"MH01"`, "path.10502": `["/5/32","/7/8/11"]`,
			"prices.offer.usd": "52", "prices.10005.usd": "52", "inventories.total.quantity": "1500",
		})
		products.expect(t, "1--1-10502-10001", map[string]string{"relationship.product.id": `"10016"`})
		products.expect(t, "1--1-10001-12039", map[string]string{"type": `"bundle"`, "prices.offer.usd": "158"})
		products.expect(t, "1--1-10001-12040", map[string]string{"type": `"package"`})
		s.build(index.Attribute).expect(t, "1--1-7000000000000000004", map[string]string{"id.attribute": `"7000000000000000004"`})
		categories := s.build(index.Category, 5)
		equal(t, "category 5 in each catalog",
			[]bool{categories["1--1-10001-5"].Body != nil, categories["1--1-10502-5"].Body != nil}, []bool{false, true})
	})
	t.Run("is counted as it is built", func(t *testing.T) { checkCounts(t, s) })
	t.Run("gives the same document in any batch", func(t *testing.T) {
		for _, id := range []int64{10001, 10016, 12015, 12039, 12040} {
			checkAlone(t, s, index.Product, id, products)
		}
	})
	t.Run("uses only the fields that are mapped ahead", func(t *testing.T) {
		s.snapshot(func(snap *sql.Snapshot, stores []transforms.Store) {
			for _, store := range stores {
				ahead, err := s.builder.Fields(t.Context(), snap, index.Product, store)
				testbed.Must(t, err)
				for _, d := range products {
					at := slices.IndexFunc(d.Fields, func(f search.Field) bool { return !slices.Contains(ahead, f) })
					if d.Store == store.ID && at >= 0 {
						t.Fatalf("%s uses %s", d.ID, d.Fields[at])
					}
				}
			}
		})
	})
}

func checkCounts(t *testing.T, s *testShop) {
	t.Helper()
	for _, kind := range index.Kinds() {
		all := s.build(kind)
		s.snapshot(func(snap *sql.Snapshot, stores []transforms.Store) {
			for _, store := range stores {
				counts, err := s.builder.Count(t.Context(), snap, kind, store)
				testbed.Must(t, err)
				equal(t, string(kind)+" in "+store.Identifier, counts, all.counts(store.ID))
			}
		})
	}
}

func checkAlone(t *testing.T, s *testShop, kind event.Kind, id int64, together documents) {
	t.Helper()
	content := func(d index.Document) string {
		before, _, _ := bytes.Cut(d.Body, []byte(`"__meta"`))
		return string(before)
	}
	for _, d := range s.build(kind, id) {
		equal(t, d.ID+" built alone", content(d), content(together[d.ID]))
	}
}

// tangled is SQL that adds the cases that make counting documents hard: another store's entries, an item with two parent
// products, and categories that are deleted, unreachable or pushed through the admin API.
const tangled = `
	INSERT INTO storeent (storeent_id, identifier) VALUES (2, 'Other');
	INSERT INTO store (store_id, language_id) VALUES (2, -1);
	INSERT INTO storecat VALUES (10, 2, '1');
	INSERT INTO catgroup (catgroup_id, markfordelete) VALUES (2, 0), (3, 1), (4, 0), (5, 0);
	INSERT INTO storecgrp VALUES (2, 2);
	INSERT INTO catgrprel VALUES (10, 1, 2), (10, 1, 3), (10, 3, 4);
	INSERT INTO tidelta.pushed_category VALUES (5, 1, 'Hidden by CATGROUP'), (6, 1, 'Pushed'), (7, 1, 'Pushed top');
	INSERT INTO tidelta.pushed_description (catgroup_id, language_id, name, published) VALUES (6, -1, 'Six', 1);
	INSERT INTO tidelta.pushed_parent VALUES (5, 10, 1, 0), (6, 10, 1, 2), (6, 10, 1, 3), (6, 10, 7, 1), (7, 10, NULL, 0);
	INSERT INTO catentry (catentry_id, catenttype_id, partnumber, markfordelete)
		SELECT id, 'ProductBean', id, (id = 26)::int FROM generate_series(20, 27) id;
	INSERT INTO storecent VALUES (2, 20);
	INSERT INTO catgpenrel VALUES (10, 1, 20), (10, 4, 21), (10, 2, 23), (10, 1, 24), (10, 1, 26);
	INSERT INTO catentrel VALUES (20, 22, 'PRODUCT_ITEM'), (21, 22, 'PRODUCT_ITEM'), (24, 25, 'PRODUCT_VARIANT'),
		(24, 26, 'PRODUCT_ITEM'), (26, 27, 'PRODUCT_ITEM');
	INSERT INTO attr (attr_id, identifier, storeent_id) VALUES (1, 'ours', 1), (2, 'theirs', 2);
	INSERT INTO srchattr VALUES (-1, '0', '', 'brand'), (-2, '99', '', 'other catalog'), (-3, '10', '', 'price'), (1, '0', '', 'same id');
	INSERT INTO srchattrprop VALUES (-1, 'facet', 'brand'), (-2, 'facet', 'x'), (-3, 'facet', 'price_USD'), (1, 'facet', 'y');
	INSERT INTO facet (facet_id, srchattr_id, storeent_id) VALUES (1, -1, 0), (2, -2, 0), (3, -3, 0), (4, 1, 0);`

func TestCountAgreesWithEach(t *testing.T) {
	s := smallShop(t, tangled)
	checkCounts(t, s)
	products := s.build(index.Product)
	equal(t, "entries of store 1: 24 and 25", products.counts(1).Sources, 2)
	equal(t, "entries of store 2: 20 and 22 to 25", products.counts(2).Sources, 5)
	for id := range int64(8) {
		checkAlone(t, s, index.Product, 20+id, products)
	}
}

func TestPushedCategoriesJoinTheHierarchyUnlessTheShopHasTheirID(t *testing.T) {
	categories := smallShop(t, tangled).build(index.Category)
	categories.expect(t, "1--1-10-1", map[string]string{"category.child": `["6"]`})
	categories.expect(t, "1--1-10-6", map[string]string{
		"path": `["/1/6","/7/6"]`, "category.parent": `["7","1"]`, "category.sequence": "2",
		"category.path.name": `["","Six"]`, "id.member": "",
	})
	equal(t, "categories of store 1: 1, 6 and 7", categories.counts(1).Sources, 3)
	equal(t, "categories of store 2: 1 and 2", categories.counts(2).Sources, 2)
}

func TestIDsArePagedInOrderWhetherLiveOrNot(t *testing.T) {
	s := smallShop(t, tangled)
	s.snapshot(func(snap *sql.Snapshot, _ []transforms.Store) {
		first, err := shop.SourceIDs(t.Context(), snap, index.Attribute, math.MinInt64, 4)
		testbed.Must(t, err)
		equal(t, "attributes", first, []int64{-3, -2, -1, 1})
		next, err := shop.SourceIDs(t.Context(), snap, index.Category, 2, 4)
		testbed.Must(t, err)
		equal(t, "categories", next, []int64{3, 4, 5, 6})
		for kind, want := range map[event.Kind][]int64{
			index.Store: {1}, index.Catalog: {10}, index.Attribute: {1}, index.Category: {1, 7}, index.Product: {26},
		} {
			existing, err := shop.ExistingSourceIDs(t.Context(), snap, kind, []int64{99, 26, 10, 7, 1})
			testbed.Must(t, err)
			equal(t, "existing "+string(kind), existing, want)
		}
	})
}

func TestUnknownIDsAreYieldedAsAbsentAndCanBeTracedBack(t *testing.T) {
	s := smallShop(t, `INSERT INTO language VALUES (-12, 'xx_XX'); INSERT INTO storelang VALUES (1, -12);`)
	var store transforms.Store
	s.snapshot(func(_ *sql.Snapshot, stores []transforms.Store) { store = stores[0] })
	for _, kind := range index.Kinds() {
		id := int64(-77)
		if kind == index.Store {
			id = 1
		}
		all := s.build(kind, id, id)
		views := 2
		if kind == index.Contract { // a contract's document has no language
			views = 1
		}
		equal(t, string(kind)+" views", []int{len(all), index.Views(kind, store)}, []int{views, views})
		for _, d := range all {
			if source, ok := index.SourceOf(kind, store, d.ID); !ok || source != id || (d.Body != nil) != (kind == index.Store) {
				t.Errorf("%s %s: source %d, %t; body %s", kind, d.ID, source, ok, d.Body)
			}
		}
	}
	for _, foreign := range []string{"1--1-10-", "1--1-10-07", "1--1-10-+7", "1--1-10--0", "1--1-11-7", "1--2-10-7", "2--1-10-7", "1--1-10-99999999999999999999"} {
		if _, ok := index.SourceOf(index.Product, store, foreign); ok {
			t.Errorf("%s is taken for an _id of ours", foreign)
		}
	}
}

func TestEachStopsAtTheErrorOfYield(t *testing.T) {
	stop, calls := errors.New("stop"), 0
	err := smallShop(t, tangled).read(index.Product).Each(func(index.Document) error { calls++; return stop })
	if !errors.Is(err, stop) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestWideFamiliesAreComplete(t *testing.T) {
	s := smallShop(t, `
		INSERT INTO catgroup (catgroup_id) SELECT generate_series(2, 20001);
		INSERT INTO catgrprel SELECT 10, 1, generate_series(2, 20001);
		INSERT INTO attr (attr_id, identifier, storeent_id) VALUES (1, 'size', 1);
		INSERT INTO attrval SELECT id, 1, id, 1, 1 FROM generate_series(1, 50000) id;
		INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', id FROM generate_series(0, 10000) id;
		INSERT INTO catgpenrel VALUES (10, 1, 0);
		INSERT INTO catentrel SELECT 0, generate_series(1, 10000), 'PRODUCT_ITEM';
		INSERT INTO catentdesc (catentry_id, language_id) SELECT generate_series(1, 10000), -1;
		INSERT INTO catentryattr SELECT id, 1, id, '1' FROM generate_series(1, 10000) id;
		INSERT INTO inventory SELECT generate_series(1, 10000), 1, 1, 2;`)
	members := func(d index.Document, path, each string) int {
		return bytes.Count([]byte(at(t, d.Body, path)), []byte(each))
	}
	product := s.build(index.Product, 0)["1--1-10-0"]
	equal(t, "items", members(product, "relationship.item", `"id"`), 10_000)
	equal(t, "values of the items", members(product, "attributes.1.value", `"id"`), 10_000)
	equal(t, "stock", at(t, product.Body, "inventories.total.quantity"), "20000")
	equal(t, "children", members(s.build(index.Category, 1)["1--1-10-1"], "category.child", ",")+1, 20_000)
	equal(t, "values", members(s.build(index.Attribute, 1)["1--1-1"], "values", `"id"`), 50_000)
}

func BenchmarkLumaProducts(b *testing.B) {
	s := openShop(b, testbed.Luma(b))
	var ids []int64
	s.snapshot(func(snap *sql.Snapshot, _ []transforms.Store) {
		var err error
		ids, err = shop.SourceIDs(b.Context(), snap, index.Product, math.MinInt64, math.MaxInt32)
		testbed.Must(b, err)
	})
	documents := 0
	b.ReportAllocs()
	for b.Loop() {
		for page := range slices.Chunk(ids, event.PageSize) {
			testbed.Must(b, s.read(index.Product, page...).Each(func(index.Document) error { documents++; return nil }))
		}
	}
	b.ReportMetric(float64(documents)/b.Elapsed().Seconds(), "documents/s")
}
