package rules_test

import (
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
)

func TestAttributeHasItsValuesAndItsFacet(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"an attribute of another store has no document", `UPDATE attr SET storeent_id = 2 WHERE attr_id = 12`,
			fields{"attribute 1--1-12": absent, "attribute 2--1-12 id.store": `"2"`}},
		{"a value of another store is left out", ``,
			fields{"attribute 1--1-13 values.id": `["131", "132"]`, "attribute 2--1-13 values.id": `["131", "132", "133"]`}},
		{"each language has its own order of values", ``,
			fields{"attribute 1--3-7000000000000000001 values.value.raw": `["Moos", "Rost", "Slate"]`}},
		{"a value with no description is kept, last", `DELETE FROM attrvaldesc WHERE attrval_id = 121`,
			fields{"attribute 1--1-12 values.identifier": `["M", "L", "S"]`}},
		{"a unit is named in the document's language", ``,
			fields{"attribute 1--3-14 unit.name.raw": `"Kilogramm"`, "attribute 1--3-14 values.unit.name.raw": `["Kilogramm", "Kilogramm"]`}},
		{"a unit needs no description", `DELETE FROM qtyunitdsc`,
			fields{"attribute 1--1-14 unit": `{"identifier": "KGM"}`, "attribute 1--1-14 values.unit": `[{"identifier": "KGM"}, {"identifier": "KGM"}]`}},
		{"text comes before an integer, and an integer before a float", `UPDATE attrvaldesc SET integervalue = 0, floatvalue = 9 WHERE attr_id = 14;
			UPDATE attrvaldesc SET stringvalue = 'light' WHERE attrval_id = 141`,
			fields{"attribute 1--1-14 values.value.raw": `["light", "0"]`}},
		{"a number has no exponent", `UPDATE attrvaldesc SET floatvalue = CASE attrval_id WHEN 141 THEN 1e-7 ELSE 1e21 END WHERE attr_id = 14`,
			fields{"attribute 1--1-14 values.value.raw": `["0.0000001", "1000000000000000000000"]`}},
		{"NaN is no value", `UPDATE attrvaldesc SET floatvalue = 'NaN' WHERE attrval_id = 141`,
			fields{"attribute 1--1-14 values.value.raw": `[null, "3"]`}},
		{"with no FACET row there is no facet", ``,
			fields{"attribute 1--1-15 facet": absent, "attribute 1--1-15 facetable": `false`}},
		{"the search field is that of a master catalog", `UPDATE attrdictsrchconf SET mastercatalog_id = 10502`,
			fields{"attribute 1--1-12 facet.key": absent, "attribute 1--1-12 facet.limit": `-1`}},
		{"the ribbon is STOREDISPLAY", ``,
			fields{"attribute 1--1-13 ribbon": `true`}},

		{"a built-in facet is named by FACETDESC", ``,
			fields{"attribute 1--3--1013 name.raw": `"Kategorie"`, "attribute 1--3--1013 description": absent}},
		{"a built-in facet needs no description", `DELETE FROM facetdesc`,
			fields{"attribute 1--1--1013 name": absent}},
		{"store 0 is the farthest for a built-in facet", `INSERT INTO facet (facet_id, srchattr_id, storeent_id, max_display) VALUES (70, -1013, 1, 3)`,
			fields{"attribute 1--1--1013 facet.limit": `3`, "attribute 2--1--1013 facet.limit": `20`}},
		{"a built-in facet of another store has no document", `UPDATE facet SET storeent_id = 2 WHERE facet_id = -1001`,
			fields{"attribute 1--1--1013": absent, "attribute 2--1--1013 facetable": `true`}},
		{"a built-in facet may be scoped to the master catalog", `UPDATE srchattr SET indexscope = '10001'`,
			fields{"attribute 1--1--1013 facetable": `true`, "attribute 1--1-51": absent}},
		{"a built-in facet of another catalog has no document", `UPDATE srchattr SET indexscope = '10502'`,
			fields{"attribute 1--1--1013": absent}},
		{"a price field is no built-in facet", `UPDATE srchattrprop SET propertyvalue = 'price_USD'`,
			fields{"attribute 1--1--1013": absent}},
		{"a dictionary field is no built-in facet", `UPDATE srchattrprop SET propertyvalue = 'ads_f9'`,
			fields{"attribute 1--1--1013": absent}},
	})
}

func TestAttributeListsEveryAllowedValueAndTheFirstAssignedOnes(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	// The two languages order the values in opposite ways, and store 2 owns every hundredth value.
	s.Exec(`INSERT INTO attrval SELECT id, 13, NULL, NULL, CASE WHEN id % 100 = 0 THEN 2 ELSE 10501 END FROM generate_series(1001, 11500) id;
		INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, sequence)
		SELECT id, language, 13, id * (language + 2) FROM generate_series(1001, 11500) id, unnest(ARRAY[-1, -3]) language; ANALYZE`)
	s.read(t, func(r reading) {
		built, modelled := r.build(together, index.Attribute), s.modelled(t, r.snap.Now)
		requireEqual(t, map[string]map[string]any{"1.attribute": modelled["1.attribute"], "2.attribute": modelled["2.attribute"]}, built)
		document := decode(t, built["1.attribute"]["1--3-13"]).(map[string]any)
		if listed, count := len(document["values"].([]any)), document["value_count"]; listed != 10_002 || count != json.Number("10397") {
			t.Errorf("it lists %d values, and counts %v", listed, count)
		}
	})
}
