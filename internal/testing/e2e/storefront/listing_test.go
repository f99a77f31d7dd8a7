package storefront

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/web/query"
)

// inOrder is an ORDER BY list that sorts families by name, in the same order as the engine. Its handling of accents is crude,
// which is safe because no two names in the test data differ only by an accent.
const inOrder = `translate(lower(entry.name), 'é', 'e') COLLATE "C", entry.id::text`

func categoryPages(v visit) {
	for _, category := range v.some("SELECT id::text FROM category JOIN trail USING (id) WHERE shown AND first") {
		page := v.products("limit=12&categoryId=" + category)
		want := v.rows(`SELECT text FROM line JOIN entry USING (id) WHERE id IN (SELECT family FROM unit_in WHERE category = $1::text::bigint)
			ORDER BY (SELECT min(sequence) FROM placement WHERE placement.id = entry.id AND category = $1::text::bigint), `+inOrder, category)
		equal(v, "the total of "+category, page.Total, len(want))
		equal(v, "the rows of "+category, each(page.Contents, describe), want[:min(12, len(want))])
		equal(v, "the breadcrumbs of "+category,
			each(page.Breadcrumbs, func(b query.Breadcrumb) string { return columns(b.Value, b.Label, href(b.SEO)) }),
			v.rows(`SELECT concat_ws(' | ', category.id, name, href) FROM trail, unnest(steps) WITH ORDINALITY step (id, n) JOIN category USING (id)
				WHERE trail.id = $1::text::bigint AND first AND shown ORDER BY n`, category))
	}
	for _, hidden := range v.rows("SELECT catgroup_id::text FROM catgroup EXCEPT SELECT id::text FROM category JOIN trail USING (id) WHERE shown") {
		page := v.products("categoryId=" + hidden)
		equal(v, "what the hidden category "+hidden+" has", page.Total+len(page.Contents)+len(page.Facets)+len(page.Breadcrumbs), 0)
	}
}

func ordersAndPages(v visit) {
	category := v.largest()
	for order, first := range map[int]string{1: `lower(brand) COLLATE "C",`, 2: "", 3: "price,", 4: "price DESC NULLS LAST,"} {
		want := v.some("SELECT id::text FROM entry WHERE id IN (SELECT family FROM unit_in WHERE category = $1::text::bigint) ORDER BY "+first+inOrder, category)
		var got []string
		for size, offset := len(want)/2+1, 0; offset < len(want); offset += size {
			got = append(got, each(v.products(fmt.Sprintf("categoryId=%s&orderBy=%d&limit=%d&offset=%d", category, order, size, offset)).Contents, id)...)
		}
		equal(v, fmt.Sprint("orderBy ", order), got, want)
	}
}

func priceAndStock(v visit) {
	category := v.largest()
	conditions := map[string]string{
		"minPrice=9&maxPrice=45": "price BETWEEN 9 AND 45",
		"minPrice=45.01":         "price >= 45.01",
		"maxPrice=5":             "price <= 5",
		"inStock=true":           "id IN (SELECT id FROM stock)",
		// With both filters, a single item of the family must have both the price and the stock.
		"inStock=true&minPrice=9&maxPrice=125": "price BETWEEN 9 AND 125 AND id IN (SELECT id FROM stock)",
	}
	for _, location := range v.rows("SELECT stloc_id::text FROM stloc JOIN owner ON id = storeent_id WHERE active = 1") {
		conditions["physicalStoreId="+location] = "id IN (SELECT id FROM stock JOIN stlffmrel ON centre = ffmcenter_id WHERE stloc_id = " + location + ")"
	}
	for parameters, condition := range conditions {
		equal(v, parameters, each(v.products("orderBy=2&limit=100&categoryId="+category+"&"+parameters).Contents, id),
			v.rows("SELECT id::text FROM entry WHERE id IN (SELECT family FROM unit_in WHERE category = $1::text::bigint AND "+condition+") ORDER BY "+inOrder, category))
	}
}

func isPrice(f query.Facet) bool { return strings.HasPrefix(f.Value, "price_") }

// facetsOffered checks each category page's facets, their values and counts, and the order of the facets and of the values.
func facetsOffered(v visit) {
	for _, category := range v.some("SELECT DISTINCT c.id::text FROM unit_in JOIN category c ON c.id = category WHERE shown") {
		var got []string
		for _, facet := range slices.DeleteFunc(v.products("limit=0&categoryId="+category).Facets, isPrice) {
			for _, entry := range facet.Entry {
				if entry.Count > 0 {
					got = append(got, columns(facet.Value, entry.Label, fmt.Sprint(entry.Count)))
				}
			}
		}
		equal(v, "the facets of "+category, got, v.rows(`
			WITH override AS (
				SELECT DISTINCT ON (facet_id) facet_id, sequence, displayable FROM facetcatgrp JOIN owner ON id = storeent_id
				WHERE catgroup_id = $1::text::bigint ORDER BY facet_id, distance
			), counted AS (
				SELECT field, label, min(sequence) AS position, count(DISTINCT family) AS families
				FROM unit_value WHERE id IN (SELECT id FROM unit_in WHERE category = $1::text::bigint) GROUP BY 1, 2
			), ranked AS (
				SELECT field, label, families, attribute, coalesce(override.sequence, offered.sequence) AS sequence, coalesce(max_display, 20) AS most,
					row_number() OVER (PARTITION BY field ORDER BY
						CASE sort_order WHEN 1 THEN 0 WHEN 2 THEN position ELSE -families END, lower(label) COLLATE "C") AS n
				FROM counted LEFT JOIN offered USING (field) LEFT JOIN override USING (facet_id) WHERE displayable IS DISTINCT FROM 0
			)
			SELECT concat_ws(' | ', field, label, families) FROM ranked WHERE most < 0 OR n <= most ORDER BY sequence, attribute, n`, category))
	}
}

func brandFacet(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	first := func(category string) string {
		facet := api.Products("storeId=1&catalogId=10001&limit=0&categoryId=" + category).Facets[0]
		return columns(facet.Value, facet.Name)
	}
	shop.Change(`INSERT INTO srchattr (srchattr_id, indexscope, indextype, identifier) VALUES (71, '0', 'CatalogEntry', '_cat.ManufacturerName');
		INSERT INTO srchattrprop (srchattr_id, propertyname, propertyvalue) VALUES (71, 'facet', 'mfName_ntk_cs');
		INSERT INTO facet (facet_id, srchattr_id, storeent_id, selection, sort_order, keyword_search, zero_display, max_display, sequence)
			VALUES (71, 71, 1, 1, 0, 1, 0, 20, -2);
		INSERT INTO facetdesc (facet_id, language_id, name) VALUES (71, -1, 'Maker');
		INSERT INTO facetcatgrp (facetcatgrp_id, facet_id, catgroup_id, storeent_id, displayable) VALUES (71, 71, 2, 1, 0)`)
	equal(t, "by its sequence", first("1"), "manufacturer.raw | Maker")
	equal(t, "where a category hides it", first("2"), "facets.12.value.raw | Size")
}

// chosen is a facet value that a shopper has chosen. condition is the SQL that selects the items with that value.
type chosen struct{ field, filter, condition string }

func choose(facet query.Facet, entry query.FacetEntry) chosen {
	condition := fmt.Sprintf("id IN (SELECT id FROM unit_value WHERE field = '%s' AND label = $label$%s$label$)", facet.Value, entry.Label)
	if isPrice(facet) { // a price range's label looks like "({5 TO 10])"
		condition = "price <@ numrange(" + strings.NewReplacer("({", "", "])", "", " TO ", ",", "*", "NULL").Replace(entry.Label) + ", '(]')"
	}
	return chosen{facet.Value, entry.Value, condition}
}

// pageWith requests a category page with the facet values selected. It checks the page's total against the database.
func (v visit) pageWith(category string, choices ...chosen) query.Products {
	v.Helper()
	parameters, alternatives := "limit=0&facetLimit=-1&categoryId="+category, map[string][]string{}
	for i, c := range choices {
		if i%2 == 1 { // some clients escape the filter twice
			c.filter = url.QueryEscape(c.filter)
		}
		parameters += "&facet=" + c.filter
		alternatives[c.field] = append(alternatives[c.field], c.condition)
	}
	sql := "SELECT count(DISTINCT family) FROM unit_in WHERE category = " + category
	for _, conditions := range alternatives {
		sql += " AND (" + strings.Join(conditions, " OR ") + ")"
	}
	page := v.products(parameters)
	equal(v, parameters, page.Total, v.shop.Int(sql))
	return page
}

// facetsKeepTheirPromise checks that selecting a facet value finds as many products as the count shown beside that value. It
// tries every value alone, and then every value that is still offered after one value has been selected.
func facetsKeepTheirPromise(v visit) {
	category := v.largest()
	tryAll := func(before ...chosen) (tried []chosen) {
		for _, facet := range v.pageWith(category, before...).Facets {
			// A value's count ignores any earlier choice in the same facet, so drop that choice.
			others := slices.DeleteFunc(slices.Clone(before), func(c chosen) bool { return c.field == facet.Value })
			for _, entry := range facet.Entry {
				c := choose(facet, entry)
				equal(v, fmt.Sprint("the count of ", c.filter, " after ", len(before)), v.pageWith(category, append(others, c)...).Total, entry.Count)
				tried = append(tried, c)
			}
		}
		return tried
	}
	tried := tryAll()
	if len(tried) < 3 {
		v.Fatalf("only %d values are offered", len(tried))
	}
	// Select a colour first. A family's items differ in colour and size, so this tests that all selections apply to one item.
	colour := v.some("SELECT field FROM offered JOIN attr ON attr_id = attribute WHERE lower(identifier) = 'color'")[0]
	first := max(0, slices.IndexFunc(tried, func(c chosen) bool { return c.field == colour }))
	tryAll(tried[first])
	v.pageWith(category, tried[first], tried[first+1])
	v.pageWith(category, tried[first], tried[first+1], tried[len(tried)-1], tried[len(tried)-2])
}

// searchByName searches for the commonest words in product names. Products with the word in their name must come first,
// and the facets' counts must be right.
func searchByName(v visit) {
	for _, word := range v.some(`SELECT word FROM entry, regexp_split_to_table(lower(name), '[ ,()-]+') word
		WHERE id IN (SELECT family FROM unit) AND word ~ '^[a-z]{4,}$' GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 3`) {
		want := v.some(`SELECT id::text FROM entry WHERE id IN (SELECT family FROM unit) AND name ~* ('\m' || $1 || 's?\M') ORDER BY id::text`, word)
		page := v.products(fmt.Sprintf("searchTerm=%s&limit=%d", word, len(want)))
		equal(v, "the first rows for "+word, slices.Sorted(slices.Values(each(page.Contents, id))), want)
		for _, facet := range page.Facets {
			entry := facet.Entry[0]
			equal(v, word+" and "+entry.Value, v.products("limit=0&searchTerm="+word+"&facet="+entry.Value).Total, entry.Count)
		}
	}
}
