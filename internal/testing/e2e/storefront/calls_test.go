package storefront

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"tidelta/internal/testing/shopper"
	"tidelta/internal/web/query"
)

func repeated(name string, values []string) string { return url.Values{name: values}.Encode() }

func entriesInDetail(v visit) {
	// Choose up to 40 entries, published or not. In a small shop that is every entry. In a large shop it is the bundles and kits
	// first, and then a sample of the products and items.
	asked := v.some(`SELECT catentry_id::text FROM catentry WHERE catenttype_id <> 'VariantBean'
		ORDER BY catenttype_id IN ('ProductBean', 'ItemBean'), row_number() OVER (PARTITION BY catenttype_id ORDER BY md5(partnumber)) LIMIT 40`)
	const shown = " FROM unnest($1::text[]::bigint[]) WITH ORDINALITY given (id, n) JOIN line USING (id) JOIN entry USING (id) ORDER BY n"
	entries := v.products(repeated("id", asked)).Contents
	equal(v, "by id", each(entries, describe), v.some("SELECT text"+shown, asked))
	numbers := v.some("SELECT partnumber"+shown, asked)[:min(5, len(entries))]
	equal(v, "by part number", shopper.PartNumbers(v.products(repeated("partNumber", append(numbers, "NONE"))).Contents), strings.Join(numbers, " "))

	for _, e := range entries {
		const related = "SELECT %s FROM catentrel JOIN line ON id = catentry_id_child WHERE catentry_id_parent = $1::text::bigint AND catreltype_id::text LIKE '%s' ORDER BY sequence, id"
		equal(v, "the items of "+e.PartNumber, each(e.Items, describe), v.rows(fmt.Sprintf(related, "text", "PRODUCT_ITEM"), e.ID))
		equal(v, "the SKUs of "+e.PartNumber, fmt.Sprint(e.NumberOfSKUs, " ", e.HasSingleSKU), fmt.Sprint(len(e.Items), " ", len(e.Items) == 1))
		equal(v, "the components of "+e.PartNumber, each(e.Components, func(c query.Entry) string { return columns(c.Quantity, describe(c)) }),
			v.rows(fmt.Sprintf(related, "concat_ws(' | ', coalesce(quantity, 1), text)", "%COMPONENT"), e.ID))
		equal(v, "the associations of "+e.PartNumber, each(e.Associations, func(a query.Entry) string { return columns(a.AssociationType, describe(a)) }),
			v.rows(`SELECT concat_ws(' | ', massoctype_id::text, text) FROM massoccece JOIN line ON id = catentry_id_to
				WHERE catentry_id_from = $1::text::bigint AND store_id IN (SELECT id FROM owner) ORDER BY rank, id`, e.ID))
		equal(v, "the attachments of "+e.PartNumber, each(e.Attachments, func(a query.Attachment) string { return a.Path }),
			v.rows(`SELECT atchastpath FROM atchrel JOIN atchast USING (atchtgt_id) LEFT JOIN atchastlg USING (atchast_id), asked
				WHERE bigintobject_id = $1::text::bigint AND coalesce(language_id, language) = language ORDER BY sequence, atchast_id`, e.ID))
		if e.Product == "" {
			equal(v, "the long description of "+e.PartNumber, []string{e.LongDescription},
				v.rows("SELECT coalesce(rtrim(longdescription), '') FROM entry WHERE id = $1::text::bigint", e.ID))
		}
		var values []string
		for _, attribute := range e.Attributes {
			values = append(values, each(attribute.Values, func(value query.Value) string { return columns(attribute.ID, value.Value) })...)
		}
		equal(v, "the attributes of "+e.PartNumber, slices.Sorted(slices.Values(values)),
			v.rows(`SELECT DISTINCT concat_ws(' | ', attribute, label) COLLATE "C" FROM value JOIN attr ON attr_id = attribute
				WHERE displayable IS DISTINCT FROM 0 AND id IN (SELECT $1::text::bigint UNION SELECT id FROM unit WHERE family = $1::text::bigint) ORDER BY 1`, e.ID))
	}
}

func flatten(tree []query.Category) (lines []string) {
	for _, c := range tree {
		lines = append(append(lines, columns(c.Path, c.Identifier, c.Name, c.ShortDescription, href(c.SEO))), flatten(c.Children)...)
	}
	return lines
}

func categories(v visit) {
	const lines = `SELECT concat_ws(' | ', path, identifier, name, shortdescription, href) FROM trail JOIN category USING (id)
		WHERE NOT steps && ARRAY(SELECT id FROM category WHERE NOT shown) AND `
	parent := v.some("SELECT steps[1]::text FROM trail WHERE cardinality(steps) = 3 ORDER BY position LIMIT 1")[0]
	last := v.some("SELECT identifier FROM category JOIN trail USING (id) WHERE NOT steps && ARRAY(SELECT id FROM category WHERE NOT shown) ORDER BY position DESC LIMIT 1")[0]
	for parameters, condition := range map[string]string{
		"":                           "cardinality(steps) = 1",
		"depthAndLimit=0":            "cardinality(steps) = 1",
		"depthAndLimit=-1":           "cardinality(steps) <= 2",
		"depthAndLimit=*":            "true",
		"parentCategoryId=" + parent: "cardinality(steps) = 2 AND steps[1] = " + parent,
		"depthAndLimit=11,11&id=" + parent + "&id=999": "steps[1] = " + parent,
		"identifier=" + url.QueryEscape(last):          "first AND identifier = '" + last + "'",
		"depthAndLimit=1&id=" + parent:                 "path IN (SELECT path FROM trail WHERE steps[1] = " + parent + " ORDER BY position LIMIT 2)",
	} {
		equal(v, "categories?"+parameters, flatten(v.api.Categories(v.String()+"&"+parameters)), v.some(lines+condition+" ORDER BY position"))
	}
}

func urls(v visit) {
	asked := v.some(`SELECT urlkeyword FROM seourlkeyword JOIN seourl USING (seourl_id) WHERE status = 1 AND tokenname <> 'StaticPagesToken'
		ORDER BY row_number() OVER (PARTITION BY tokenname ORDER BY md5(urlkeyword)) LIMIT 60`)
	got := v.api.URLs(v.String() + "&" + repeated("identifier", append(asked, "no-such-page")))
	equal(v, "urls", each(got, func(u query.URL) string {
		return columns(u.Identifier, u.TokenName, u.TokenValue, u.TokenExternalValue, u.Page.Type)
	}), v.some(`
		WITH page AS (
			SELECT 'ProductToken' AS token, id, partnumber AS name, CASE type WHEN 'package' THEN 'Kit' ELSE initcap(type) END || 'Page' AS type
			FROM entry JOIN line USING (id)
			UNION SELECT 'CategoryToken', id, identifier,
				CASE WHEN id IN (SELECT catgroup_id_parent FROM catgrprel) THEN 'CategoryPage' ELSE 'ProductListPage' END
			FROM category JOIN trail USING (id) WHERE shown
		)
		SELECT concat_ws(' | ', urlkeyword, token, page.id, name, type)
		FROM unnest($1::text[]) WITH ORDINALITY given (urlkeyword, n) JOIN seourlkeyword k USING (urlkeyword) JOIN seourl USING (seourl_id)
		JOIN page ON (token, page.id::text) = (tokenname, tokenvalue), asked
		WHERE storeent_id IN (SELECT id FROM owner) AND (language_id = language
			OR language_id = -1 AND NOT EXISTS (SELECT FROM seourlkeyword WHERE seourl_id = k.seourl_id AND language_id = language))
		ORDER BY n`, asked))
}

func suggest[T any](v visit, call string, text func(T) string) []string {
	v.Helper()
	return each(shopper.Suggestions[T](v.api, fmt.Sprint(v.store), call+v.String()), text)
}

func suggestions(v visit) {
	equal(v, "categories", suggest(v, "suggestions?suggestType=Category&", func(s query.CategorySuggestion) string { return columns(s.Path, s.Value, s.Name) }),
		v.some(`SELECT concat_ws(' | ', names, id, name) FROM trail JOIN category USING (id), LATERAL (
				SELECT string_agg(name, ' > ' ORDER BY n) AS names FROM unnest(steps) WITH ORDINALITY step (id, n) JOIN category USING (id) WHERE shown) way
			WHERE first AND shown ORDER BY names COLLATE "C"`))
	equal(v, "brands", suggest(v, "suggestions?suggestType=Brand&", func(s query.BrandSuggestion) string { return columns(s.Name, fmt.Sprint(s.Count)) }),
		v.some(`SELECT brand || ' | ' || count(DISTINCT family) FROM unit WHERE brand IS NOT NULL GROUP BY brand ORDER BY count(DISTINCT family) DESC, lower(brand) COLLATE "C"`))

	const words = `WITH word AS (SELECT DISTINCT id, regexp_split_to_table(lower(name), '[^[:alnum:]é]+') AS word FROM entry WHERE id IN (SELECT family FROM unit)) `
	for _, begun := range v.some(words + "SELECT left(word, 3) FROM word WHERE word ~ '^[a-z]{4,}$' AND word !~ '^caf' GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 3") {
		equal(v, "keywords for "+begun,
			suggest(v, "keywordSuggestionsByTerm/"+begun+"?limit=3&", func(s query.KeywordSuggestion) string { return columns(s.Term, fmt.Sprint(s.Frequency)) }),
			v.some(words+`SELECT word || ' | ' || count(*) FROM word WHERE word ^@ $1 GROUP BY word ORDER BY count(*) DESC, word COLLATE "C" LIMIT 3`, begun))
		want := v.some(words+"SELECT text FROM line WHERE id IN (SELECT id FROM word WHERE word ^@ $1)", begun)
		got := suggest(v, fmt.Sprintf("productSuggestionsBySearchTerm/%s?pageSize=%d&", begun, len(want)), describe)
		equal(v, "products for "+begun, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	}
}
