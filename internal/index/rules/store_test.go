package rules_test

import (
	"strings"
	"testing"

	"tidelta/internal/index"
)

func TestStoreSeesWhatIsOnItsPath(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"asset stores are not indexed", `UPDATE store SET storetype = 'MPS' WHERE store_id = 1; UPDATE store SET storetype = 'BMP' WHERE store_id = 2`,
			fields{"store 10501--1": absent, "store 1--1": absent, "store 2--1": absent, "product 10501--1-10001-100": absent}},
		{"nor are the other asset stores, or store 0", `UPDATE store SET storetype = 'RPS' WHERE store_id = 1; UPDATE store SET storetype = 'SCS' WHERE store_id = 2;
			INSERT INTO storeent VALUES (0, 0, 'Site'); INSERT INTO store VALUES (0, -1)`,
			fields{"store 0--1": absent, "store 1--1": absent, "store 2--1": absent}},
		{"what store 0 has, every store has, except for catalogs and stock", `INSERT INTO storeent VALUES (0, 0, 'Site');
			UPDATE storecent SET storeent_id = 0 WHERE catentry_id = 420; UPDATE attr SET storeent_id = 0; UPDATE seourlkeyword SET storeent_id = 0 WHERE seourl_id = 2;
			INSERT INTO storecat VALUES (10502, 0, '0'); UPDATE inventory SET store_id = 0 WHERE catentry_id = 420`, fields{
			"product 1--1-10001-420 type": `"item"`, "attribute 2--1-12 identifier.key": `"size"`, "product 1--1-10001-300 url.seo": `"ridge-tent"`,
			"catalog 2--1-10502": absent, "product 1--1-10001-420 inventories": absent,
		}},
		{"a language's alternatives come before the default one", `INSERT INTO storelang VALUES (2, -2); INSERT INTO langpair VALUES (2, -2, -1, 2), (2, -2, -3, 1)`,
			fields{"product 2--2-10001-300 name.raw": `"Firstzelt"`, "product 2--2-10001-420 name.raw": `"Pocket stove"`, "category 2--2-10001-6 name.raw": `"Zelte"`}},
		{"with no currency of its own a store has its default language's", `UPDATE storeent SET setccurr = NULL WHERE storeent_id = 1;
			UPDATE storelang SET setccurr = CASE language_id WHEN -1 THEN 'GBP' ELSE 'CHF' END`,
			fields{"store 1--3 default.currency": `"GBP"`, "store 2--1 default.currency": `"EUR"`}},
		{"a facet's override for category 0 applies where a category has none", `INSERT INTO catgroup VALUES (0); INSERT INTO facetcatgrp VALUES (9, 62, 0, 1, 7, 0)`, fields{
			"category 1--1-10001-3 facets.size.sequence": `7`, "category 1--1-10001-3 facets.size.displayable": `false`, "category 1--1-10001-2 facets.size.sequence": `0.5`,
		}},
		{"an attribute is displayable unless it says not, and counts its values on the path", `UPDATE attr SET displayable = NULL`,
			fields{"attribute 1--1-13 displayable": `true`, "attribute 1--1-13 value_count": `2`, "attribute 2--1-13 value_count": `3`}},
		{"a store with no type is indexed", `UPDATE store SET storetype = NULL WHERE store_id = 2`,
			fields{"store 2--1 id.store": `"2"`}},
		{"a store marked for delete is not indexed", `UPDATE storeent SET markfordelete = 1 WHERE storeent_id = 2`,
			fields{"store 2--1": absent, "product 2--1-10001-100": absent}},
		{"the store is nearest whatever its own row says", `UPDATE storerel SET sequence = 9, state = 0 WHERE relatedstore_id = 2`,
			fields{"product 2--1-10001-102 prices.offer.usd": `99`}},
		{"related stores are ordered by sequence", `INSERT INTO storerel VALUES (1, 2, -4, 0.5, 1)`,
			fields{"product 1--1-10001-102 prices.offer.usd": `99`, "product 1--1-10001-700 type": `"product"`}},
		{"a farther related store loses", `INSERT INTO storerel VALUES (1, 2, -4, 2, 1)`,
			fields{"product 1--1-10001-102 prices.offer.usd": `129`}},
		{"an inactive relation or another type is no path", `INSERT INTO storerel VALUES (1, 2, -4, 2, 0), (1, 2, -3, 2, 1)`,
			fields{"product 1--1-10001-700": absent}},
		{"catalogs are those of stores on the path", ``,
			fields{"catalog 2--1-10502": absent, "category 2--1-10502-2": absent, "product 2--1-10502-100": absent}},
		{"the default language needs no STORELANG row", `DELETE FROM storelang WHERE storeent_id = 1 AND language_id = -1`,
			fields{"store 1--1 supported.language": `["-3", "-1"]`}},
		{"languages are not inherited", `INSERT INTO storelang VALUES (10501, -2)`,
			fields{"store 1--2": absent, "product 1--2-10001-100": absent}},
		{"a description is replaced whole, not column by column", ``,
			fields{"product 1--3-10001-400 description": absent, "product 1--3-10001-200 description.raw": `"Warm even when wet"`}},
		{"the fallback is the store's own default language", `UPDATE store SET language_id = -3 WHERE store_id = 1; INSERT INTO storelang VALUES (1, -2)`,
			fields{"product 1--2-10001-100 name.raw": `"Sturmjacke"`, "product 1--2-10001-200 name": absent}},
		{"what only another store owns is not live", ``,
			fields{"product 1--1-10001-700": absent, "category 1--1-10001-9": absent, "category 2--1-10001-9 path": `"/9"`}},
		{"no owner means live, and so does one owner on the path", `DELETE FROM storecgrp WHERE catgroup_id = 9; INSERT INTO storecent VALUES (1, 700)`,
			fields{"product 1--1-10001-700 path": `{"10001": ["/9"]}`, "product 1--1-10001-700 relationship.item": absent}},
		{"an entry marked for delete is gone", ``,
			fields{"product 1--1-10001-800": absent}},
		{"the nearest default catalog wins", `INSERT INTO storedefcat VALUES (0, 10501, 10001)`,
			fields{"store 1--1 default.catalog": `"10502"`}},
		{"with no default catalog the master is it", `DELETE FROM storedefcat`,
			fields{"store 1--1 default.catalog": `"10001"`, "catalog 1--1-10001 default": `true`, "catalog 1--1-10502 default": `false`}},
		{"the contract is not inherited", `UPDATE storedef SET store_id = 10501 WHERE store_id = 1`,
			fields{"store 1--1 default.contract": absent, "product 1--1-10001-420 prices": `{"offer": {"usd": 54}, "rule-1": {"usd": 48.6}}`}},
	})
}

func TestSettingsNarrowStoresAndTurnFallbackOff(t *testing.T) {
	checkRules(t, index.Options{Stores: []int64{1, 10501}, NoFallback: true}, []rule{
		{"only listed stores are indexed, and never an asset store", ``,
			fields{"store 1--1 id.store": `"1"`, "store 2--1": absent, "store 10501--1": absent, "product 2--1-10001-100": absent}},
		{"an untranslated entry has no text and is not displayable", ``,
			fields{"product 1--3-10001-200 name": absent, "product 1--3-10001-200 displayable": `false`}},
		{"an untranslated item has its product's text", ``,
			fields{"product 1--3-10001-103 name.raw": `"Sturmjacke"`, "product 1--3-10001-103 displayable": `true`}},
		{"alternatives do not stand in either", `INSERT INTO langpair VALUES (1, -3, -1)`,
			fields{"product 1--3-10001-420 name": absent}},
		{"no other description falls back either", ``, fields{
			"category 1--3-10001-6 category.path.name": `["", "", "Zelte"]`,
			"attribute 1--3-13 name":                   absent,
			"attribute 1--3-12 values.value":           `[null, null, null]`,
			"catalog 1--3-10502 name":                  absent,
			"product 1--3-10001-300 attachments.name":  `[null, {"raw": "Grundriss"}]`,
		}},
	})
}

func TestValuesAreKeptAsTypedOrLeftOut(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"large ids and five decimals are exact", `UPDATE listprice SET listprice = 999999999999999.99999 WHERE catentry_id = 401`, fields{
			"product 1--1-10001-9007199254740993 id.catentry":      `"9007199254740993"`,
			"product 1--1-10001-9007199254740993 path.10001":       `["/4/9007199254740995"]`,
			"product 1--1-10001-9007199254740993 prices.offer.usd": `18.12345`,
			"product 1--1-10001-401 prices.list.usd":               `999999999999999.99999`,
		}},
		{"awkward text is kept", `UPDATE catentdesc SET name = E' "a"\\b\n###\x01 ⛺.' WHERE catentry_id = 420`,
			fields{"product 1--1-10001-420 name.normalized": `" \"a\"\\b\n###\u0001 ⛺."`}},
		{"a very long text is kept", `UPDATE catentdesc SET longdescription = repeat('x', 40000) WHERE catentry_id = 420`,
			fields{"product 1--1-10001-420 description.long": `"` + strings.Repeat("x", 40000) + `"`}},
		{"empty text is left out, with the object around it", `UPDATE catentdesc SET name = '', shortdescription = '' WHERE catentry_id = 420`,
			fields{"product 1--1-10001-420 name": absent, "product 1--1-10001-420 description": absent}},
		{"NaN and infinity are left out", `UPDATE catgpenrel SET sequence = 'NaN'; UPDATE listprice SET listprice = 'NaN';
			UPDATE catentry SET startdate = '-infinity', enddate = 'infinity'; UPDATE attr SET sequence = 'Infinity'`, fields{
			"product 1--1-10001-100 category": `{"10001-2": {"id": "2"}}`, "product 1--1-10001-100 prices.list": absent,
			"product 1--1-10001-100 start": absent, "product 1--1-10001-100 end": absent, "attribute 1--1-12 sequence": absent,
		}},
		{"a flag is true when not zero, and left out when NULL", `UPDATE catentry SET buyable = 2, state = '0' WHERE catentry_id = 420;
			UPDATE catentry SET buyable = NULL, state = NULL WHERE catentry_id = 400`, fields{
			"product 1--1-10001-420 buyable": `true`, "product 1--1-10001-420 state": `false`,
			"product 1--1-10001-400 buyable": absent, "product 1--1-10001-400 state": absent, "attribute 1--1-15 searchable": absent,
		}},
		{"lists go by sequence, NULL last, and then by id as a number", `UPDATE massoccece SET rank = NULL WHERE catentry_id_to = 200;
			INSERT INTO massoccece VALUES (0, 'X-SELL', 100, 9007199254740993, 1, NULL, 1), (9, 'X-SELL', 100, 500, -1, NULL, 1)`,
			fields{"product 1--1-10001-100 associations.id": `["500", "300", "9007199254740993", "200"]`}},
		{"a date keeps its fraction of a second", `UPDATE catentry SET startdate = '2021-06-07 08:09:10.123456'`,
			fields{"product 1--1-10001-420 start": `"2021-06-07T08:09:10.123456Z"`}},
	})
}
