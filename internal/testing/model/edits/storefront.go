package edits

import (
	"fmt"
	"slices"
)

var (
	keywordIDs  = upTo(16)
	definitions = upTo(6)
	locations   = upTo(4)

	// The list of URL keywords is short, so that entries and categories often compete for the same keyword.
	keywords = slices.Concat(pool("'storm-jacket' 'storm-jacket' 'ridge-tent' 'jackets' 'about-us' 'sale' 'sale' 'Sale' ''"), texts[5:7])
	statuses = pool("1 1 1 0 2")
	tagged   = orNull([]string{
		"'<seo:ProductName/> - <seo:ProductPartNumber/> <seo:ProductManufacturerPartNumber/> <seo:ProductManufacturerName/>'",
		"'<seo:ProductShortDescription/><seo:ProductLongDescription/><seo: ProductKeyword />'",
		"'<seo:CategoryName/>: <seo:CategoryShortDescription/> <seo:CategoryLongDescription/> <seo:CategoryKeyword/>'",
		"'<seo:CategoryHierarchy/>'", "'<seo:StoreName/> <seo:StoreDescription/> <seo:Unknown/>'", "'<b>plain</b>'",
	})
	ownerKey = column{"storeent_id", append(pool("0"), stores...)}
)

// storefrontTables are the tables with data for URLs, pages and search. No delta table reports their changes.
var storefrontTables = []table{
	{name: "seourl", weight: 2, size: 16,
		keys: []column{
			{"seourl_id", upTo(8)},
			{"tokenname", pool("'ProductToken' 'ProductToken' 'CategoryToken' 'StaticPagesToken' 'StoreToken'")},
			{"tokenvalue", pool("'100' '300' '101' '302' '1' '2' '4' '6' '9007199254740993' '0100' 'tent' '99999999999999999999'")},
		}},
	{name: "seourlkeyword", weight: 5, size: 24,
		keys:   []column{{"seourlkeyword_id", keywordIDs}, {"seourl_id", upTo(8)}, languageKey, ownerKey},
		values: []column{{"urlkeyword", keywords}, {"status", statuses}}},
	{name: "seoredirect", weight: 2, size: 10,
		keys: []column{{"seoredirect_id", upTo(10)}, {"seourlkwd_id_orig", upTo(10)}, {"seourlkwd_id_new", append(upTo(10), "NULL")}}},
	{name: "seopagedef", weight: 1, size: 6,
		keys:   []column{{"seopagedef_id", definitions}},
		values: []column{{"pagename", pool("'PRODUCT_PAGE' 'CATEGORY_PAGE' 'Content_1'")}, ownerKey}},
	{name: "seopagedefdesc", weight: 1, size: 12,
		keys:   []column{{"seopagedef_id", definitions}, languageKey},
		values: each("title meta_desc meta_keyword image_alt_desc", tagged)},
	{name: "seopagedefovr", weight: 2, size: 12,
		keys: []column{{"seopagedefovr_id", upTo(10)}, {"seopagedef_id", definitions}, {"objecttype, object_id", []string{
			"'CatalogEntry', '100'", "'CatalogEntry', '300'", "'CatalogEntry', '302'", "'CatalogEntry', '2'", "'CatalogGroup', '1'",
			"'CatalogGroup', '2'", "'CatalogGroup', '4'", "'CatalogGroup', '5'", "'Content', '1'", "'Content', 'tent'", "NULL, '0'", "NULL, NULL",
		}}},
		values: []column{{"apply_to_child", flags}}},
	{name: "plpage", weight: 1, size: 3,
		keys:   []column{{"plpage_id", upTo(2)}},
		values: []column{{"adminname", texts}, storeKey}},

	{name: "srchtermassoc", weight: 1, size: 10,
		keys:   []column{{"srchtermassoc_id", upTo(7)}},
		values: []column{{"associationtype", upTo(5)}, ownerKey, languageKey}},
	{name: "srchterm", weight: 1, size: 12,
		keys: []column{{"srchtermassoc_id", upTo(7)}, {"type", pool("1 1 2 2 3")}, {"term", texts}}},

	{name: "stloc", weight: 1, size: 6,
		keys: []column{{"stloc_id", locations}},
		values: slices.Concat(each("address1 address2 address3 city state country", optionalTexts), each("phone zipcode", pool("'12' NULL")),
			each("latitude longitude", pool("0 -33.86785 90 151.20732 -181 'NaN'")),
			[]column{{"identifier", texts}, ownerKey, {"active", mostlyOn}})},
	{name: "stlocds", weight: 1, size: 6,
		keys:   []column{{"stlocds_id", upTo(6)}, {"stloc_id", locations}, languageKey},
		values: []column{{"name", texts}, {"description", optionalTexts}}},
	{name: "stlffmrel", weight: 1, size: 6,
		keys: []column{{"stlffmrel_id", upTo(6)}, {"stloc_id", locations}, {"ffmcenter_id", pool("11 12 21 9")}}},
}

// readdress returns a change to the URL keyword of one entry or category, or to that keyword's redirect. Commerce's
// Management Center writes a delta row for the entry or category when it makes such an edit.
func readdress(d dice) change {
	owner := pick(d, []end{{"catentry", "100"}, {"catentry", "300"}, {"catentry", "302"}, {"catgroup", "2"}, {"catgroup", "6"}})
	token := map[string]string{"catentry": "ProductToken", "catgroup": "CategoryToken"}[owner.kind]
	url := fmt.Sprintf("FROM seourl WHERE (tokenname, tokenvalue) = ('%s', '%s')", token, owner.id)
	own := fmt.Sprintf("FROM seourlkeyword WHERE seourl_id = (SELECT seourl_id %s) ORDER BY hashint8(seourlkeyword_id + %d) LIMIT 1", url, d.below(8))
	add := fmt.Sprintf("INSERT INTO seourlkeyword (seourlkeyword_id, seourl_id, language_id, storeent_id, urlkeyword, status) SELECT %s, seourl_id, %s, %s, %s, %s %s",
		pick(d, upTo(24)), pick(d, languages), pick(d, stores), pick(d, keywords), pick(d, statuses), url)
	one := " WHERE seourlkeyword_id = (SELECT seourlkeyword_id " + own + ")"
	statement := pick(d, []string{
		add, add,
		"UPDATE seourlkeyword SET urlkeyword = " + pick(d, keywords) + one,
		"UPDATE seourlkeyword SET status = " + pick(d, statuses) + one,
		"DELETE FROM seourlkeyword" + one,
		fmt.Sprintf("INSERT INTO seoredirect (seoredirect_id, seourlkwd_id_orig, seourlkwd_id_new) SELECT %s, seourlkeyword_id, %s %s",
			pick(d, upTo(24)), pick(d, keywordIDs), own),
		"DELETE FROM seoredirect WHERE seoredirect_id = (SELECT max(seoredirect_id) FROM seoredirect WHERE seourlkwd_id_orig = (SELECT seourlkeyword_id " + own + "))",
	})
	return change{description: "readdress " + owner.kind + " " + owner.id, statements: []string{statement}, ends: []end{owner}}
}
