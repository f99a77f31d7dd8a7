package index_test

import (
	"net/http"
	"strings"
	"testing"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/testing/testbed"
)

func TestCategoriesCanBeWalkedByStoredFieldsAndFoundByPath(t *testing.T) {
	x := indexed(t, smallShop(t, `
		INSERT INTO catgroup (catgroup_id) VALUES (2), (3), (22);
		INSERT INTO catgrprel VALUES (10, 1, 2), (10, 2, 3), (10, 1, 22);
		INSERT INTO catgrpdesc (catgroup_id, language_id, name) VALUES (1, -1, 'Café & Tea');`), index.Category)

	const (
		stored = `"stored_fields":["id*","category.*","name.*"],"size":10000`
		view   = `{"term":{"id.store":"1"}},{"term":{"id.catalog":"10"}},{"term":{"id.language":"-1"}}`
	)
	top := x.search(`{` + stored + `,"query":{"bool":{"must_not":{"exists":{"field":"category.parent"}},"filter":[` + view + `]}}}`)
	equal(t, "top level", sources(top), []string{"1"})
	for field, want := range map[string]any{
		"id.store": "1", "id.language": "-1", "id.catalog": "10", "id.catgroup": "1", "id.member": "0",
		"identifier.specification": "category", "identifier.language": "en_US",
		"identifier.category.raw": "Top", "identifier.category.normalized": "top",
		"name.raw": "Café & Tea", "name.normalized": "cafe & tea", "category.catalog": "10", "category.sequence": 1.0,
	} {
		equal(t, field, top[0].Fields[field], []any{want})
	}
	next := x.search(`{` + stored + `,"query":{"bool":{"must":{"match_all":{}},"filter":[{"terms":{"category.parent":["2"]}},` + view + `]}}}`)
	equal(t, "level below 2", sources(next), []string{"3"})
	equal(t, "its parent", next[0].Fields["category.parent"], []any{"2"})

	x.finds(map[string]string{
		`{"term":{"path":"/1/2"}}`:           "2",
		`{"term":{"path.tree":"/1/2"}}`:      "2 3",
		`{"match":{"path.tree":"/1/2"}}`:     "2 3",
		`{"match":{"path.reversed":"2/3"}}`:  "3",
		`{"match":{"path.reversed":"22/3"}}`: "",
	})
}

const threeEntries = `
	INSERT INTO catgroup (catgroup_id) VALUES (2);
	INSERT INTO catgrprel VALUES (10, 1, 2);
	INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', 'SKU-' || id FROM generate_series(1, 3) id;
	INSERT INTO catgpenrel VALUES (10, 2, 1, 10), (10, 2, 2, 9.5), (10, 1, 3, 0);
	INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT id, 1, id FROM generate_series(1, 3) id;
	INSERT INTO offerprice VALUES (1, 'USD', 1234567.00002), (2, 'USD', 1234567.00001), (3, 'USD', 52);
	INSERT INTO attr (attr_id, identifier, storeent_id, searchable) VALUES (7, 'colour', 1, 1);
	INSERT INTO attrval VALUES (1, 7, 'r', 1, 1), (2, 7, 'b', 1, 1);
	INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, stringvalue) VALUES (1, -1, 7, 'Deep Red'), (2, -1, 7, 'Blue');
	INSERT INTO catentryattr VALUES (1, 7, 1, '2'), (2, 7, 1, '2'), (3, 7, 2, '2');`

func TestSearchIgnoresCaseAccentsAndMarkup(t *testing.T) {
	x := indexed(t, smallShop(t, threeEntries+`
		INSERT INTO catentdesc (catentry_id, language_id, name, longdescription) VALUES
			(1, -1, U&'Cr\00E8me', '<p class="soft">Br&ucirc;l&eacute;e</p>'), (2, -1, U&'CRE\0300ME', NULL), (3, -1, 'Καφές', NULL);`), index.Product)
	x.finds(map[string]string{
		`{"match":{"name.text":"creme"}}`:                "1 2",
		`{"match":{"name.text":"cre\u0300me"}}`:          "1 2",
		`{"term":{"name.normalized":"CRÈME"}}`:           "1 2",
		`{"term":{"name.raw":"Crème"}}`:                  "1",
		`{"match":{"name.text":"ΚΑΦΕΣ"}}`:                "3",
		`{"match":{"description.long":"brulee"}}`:        "1",
		`{"match":{"description.long":"soft"}}`:          "",
		`{"match":{"attribute_text":"red"}}`:             "1 2",
		`{"term":{"identifier.sku.normalized":"sku-2"}}`: "2",
	})
}

func TestProductsCanBeBrowsedSortedAndAggregated(t *testing.T) {
	x := indexed(t, smallShop(t, threeEntries), index.Product)
	x.finds(map[string]string{
		`{"match":{"path.10.tree":"/1"}}`:                                      "1 2 3",
		`{"match":{"path.10.tree":"/1/2"}}`:                                    "1 2",
		`{"term":{"category.10-1.id":"1"}}`:                                    "3",
		`{"range":{"prices.offer.usd":{"gt":1234567.00001}}}`:                  "1",
		`{"range":{"prices.5.usd":{"gte":1234567.00001,"lte":1234567.00001}}}`: "2",
	})
	equal(t, "by price", sources(x.search(`{"sort":"prices.offer.usd"}`)), []string{"3", "2", "1"})
	equal(t, "by sequence", sources(x.search(`{"sort":"category.10-2.sequence"}`)), []string{"2", "1", "3"})
	equal(t, "collapsed", len(x.search(`{"collapse":{"field":"relationship.product.group"}}`)), 3)
	reply := x.request(http.MethodPost, "_search", `{"size":0,"aggs":{"colour":{"terms":{"field":"attributes.7.value.raw"}}}}`)
	equal(t, "colours", at(t, reply, "aggregations.colour.buckets"), `[{"key":"Deep Red","doc_count":2},{"key":"Blue","doc_count":1}]`)
}

func TestNoDataMakesTheEngineRefuseADocument(t *testing.T) {
	s := smallShop(t, threeEntries+`
		UPDATE catentry SET startdate = '-infinity', enddate = '294276-12-31' WHERE catentry_id = 1;
		UPDATE catentry SET startdate = '0001-01-01', enddate = '9999-12-31 23:59:59.999999', catenttype_id = '' WHERE catentry_id = 2;
		UPDATE catentry SET startdate = '0044-03-15 BC', enddate = '10000-01-01', catenttype_id = 'BundleBean' WHERE catentry_id = 3;
		UPDATE catgpenrel SET sequence = (ARRAY[1e300, 'NaN', '-Infinity']::float8[])[catentry_id];
		UPDATE catgrprel SET sequence = 1e300;
		INSERT INTO catentrel VALUES (3, 1, 'BUNDLE_COMPONENT', 5e-324, 1.7e308);
		DELETE FROM offer WHERE offer_id = 3;
		INSERT INTO listprice VALUES (1, '', 1), (1, '.', 2), (1, 'a.b', 3), (1, 'a', 4), (1, '*', 5), (1, E'"\n\\', 6), (1, 'NAN', 'NaN'),
			(1, 'usd', 7), (1, 'USD', 999999999999999.99999), (1, E'\t', 8);
		INSERT INTO inventory VALUES (1, 1, 1, 1.7e308), (1, 2, 1, 1.7e308), (2, 1, 1, 'NaN');
		INSERT INTO catentdesc (catentry_id, language_id, name, longdescription)
			VALUES (1, -1, E'"quoted"\n### \x01 \U0001F600 \u2028', repeat('x', 100000));
		UPDATE attrvaldesc SET stringvalue = repeat(E'\U0001F600', 4000) WHERE attrval_id = 1;
		INSERT INTO attr (attr_id, identifier, storeent_id) VALUES (8, ' ', 1), (9, '..a.', 1);
		INSERT INTO catentryattr VALUES (1, 8, 0, '2'), (1, 9, 0, '2');
		INSERT INTO srchattr VALUES (1, '0', '', '');
		INSERT INTO facet (facet_id, attr_id, srchattr_id, storeent_id, sequence) VALUES (8, 8, 1, 1, 'Infinity'), (9, 9, 1, 1, 1e300);
		-- ASCII folding turns each ⑽ into the four bytes "(10)".
		INSERT INTO tidelta.pushed_category VALUES (50, 1, repeat('⑽', 8191)), (51, 1, repeat('⑽', 8192)), (52, 1, repeat(E'\U0001F600', 8192));
		INSERT INTO tidelta.pushed_parent SELECT generate_series(50, 52), 10, 1, 0;`)

	for _, kind := range index.Kinds() {
		all := s.build(kind)
		x := newIndex(t, s, kind)
		x.add(all)
		count, err := x.client.Count(t.Context(), x.name)
		testbed.Must(t, err)
		equal(t, string(kind), count, all.counts(1).Documents)
	}
	products := s.build(index.Product)
	products.expect(t, "1--1-10-1", map[string]string{
		"start": "", "end": "", "category.10-2.sequence": "1e+300", "inventories.total": "",
		"prices.list.a_b": "3", "prices.list.nan": "", "prices.list.usd": "999999999999999.99999",
	})
	products.expect(t, "1--1-10-2", map[string]string{
		"start": `"0001-01-01T00:00:00Z"`, "end": `"9999-12-31T23:59:59.999999Z"`, "category.10-2": `{"id":"2"}`, "inventories": "",
	})
	products.expect(t, "1--1-10-3", map[string]string{"start": "", "end": ""})
	s.build(index.Category, 51).expect(t, "1--1-10-51", map[string]string{"identifier.category.raw": `"` + strings.Repeat("⑽", 8192) + `"`})
}

func TestPastTheFieldLimitPricesAndPathsAreStillMapped(t *testing.T) {
	testbed.Long(t)
	s := smallShop(t, threeEntries)
	x := newIndex(t, s, index.Product)
	var fields []search.Field
	for id := range int64(20_000) {
		fields = append(fields, search.CategoryField(1, id), search.CategoryField(2, id))
	}
	equal(t, "full after one field", x.mapFields(search.AttributeField(7)), false)
	equal(t, "full after 120,000", x.mapFields(fields...), true)

	x.client = newClient(t) // simulate another instance: a new client has no cached mapping
	x.add(s.build(index.Product))
	equal(t, "full for another instance", x.mapFields(), true)
	x.finds(map[string]string{
		`{"match":{"path.10.tree":"/1/2"}}`:          "1 2",
		`{"range":{"prices.offer.usd":{"lt":100}}}`:  "3",
		`{"term":{"attributes.7.value.raw":"Blue"}}`: "3",
		`{"term":{"category_ids":"2"}}`:              "1 2",
		`{"term":{"category.10-2.id":"2"}}`:          "",
	})
}

func TestALowerLimitOnTheIndexCountsAsFull(t *testing.T) {
	s := smallShop(t, threeEntries)
	x := newIndex(t, s, index.Product)
	x.request(http.MethodPut, "_settings", `{"index.mapping.total_fields.limit":200}`)
	fields := []search.Field{search.PathField(10)}
	for id := range int64(100) {
		fields = append(fields, search.AttributeField(100+id))
	}
	equal(t, "full", x.mapFields(fields...), true)
	x.add(s.build(index.Product))
	x.finds(map[string]string{`{"match":{"path.10.tree":"/1/2"}}`: "1 2"})
}
