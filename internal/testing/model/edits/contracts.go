package edits

import (
	"slices"

	"pgregory.net/rapid"
)

var (
	// Contracts lists the contract ids that edits use. The first is store 1's default contract; the rest are the sample's others.
	Contracts = pool("4000000000000000001 31 32 33 34 35")

	families   = pool("NULL NULL NULL 131 131 132 133")
	filters    = upTo(3)
	rules      = upTo(3)
	mostlyFlag = pool("0 0 0 0 1 1 1 1 1 1 0 0 0 1 1 1 0 1 0 5")
	paths      = pool("'root' 'root' 'a' 'b'")

	// Each string in the lists below has SQL values for several columns, since those values must agree with each other.
	// A few of the strings deliberately have values that tidelta does not support.
	terms = slices.Concat(slices.Repeat([]string{
		"'CatalogFilterTC', 1, NULL", "'CatalogFilterTC', 2, NULL", "'CatalogFilterTC', 3, NULL",
		"'PriceRuleTC', NULL, '1'", "'PriceRuleTC', NULL, '2'", "'PriceRuleTC', NULL, '3'", "'ShippingTCShippingMode', 1, '1'",
	}, 3), []string{"'ProductSetTCInclusion', NULL, NULL", "'PriceTCCustomPriceList', NULL, NULL", "'PriceRuleTC', NULL, 'best'", "'CatalogFilterTC', 9, NULL"})
	conditions = slices.Concat(slices.Repeat([]string{
		"0, 7000000000000000001, NULL, 'STRING_EQUALS'", "0, 7000000000000000001, NULL, 'not in'", "0, 12, NULL, 'STRING_NOT_EQUALS'",
		"0, 13, NULL, 'contains'", "0, 13, NULL, 'equals'", "1, NULL, 'ManufacturerName', 'in'", "1, NULL, 'ManufacturerName', 'not equals'",
		"1, NULL, 'PartNumber', 'contains'", "1, NULL, 'PartNumber', 'not contains'", "1, NULL, 'ManufacturerPartNumber', 'equals'",
	}, 2), []string{
		"0, 14, NULL, 'NUMBER_LESS_THAN'", "0, 14, NULL, 'NUMBER_NOT_GREATER_THAN'", "0, 15, NULL, 'NUMBER_GREATER_THAN'", "0, 15, NULL, 'NUMBER_NOT_LESS_THAN'",
		"0, 15, NULL, 'NUMBER_EQUALS'", "0, 14, NULL, 'NUMBER_NOT_EQUALS'", "2, 12, NULL, 'equals'", "1, NULL, 'Name', 'equals'", "0, 12, NULL, 'like'",
	})
	operands = []string{
		"NULL, NULL, 'Moss', NULL, NULL", "NULL, -3, 'Rost', NULL, NULL", "NULL, -1, 'Rost', NULL, NULL", "NULL, NULL, 'nylon', NULL, NULL",
		"NULL, NULL, 'Fernwick', NULL, NULL", "NULL, NULL, 'Emberkiln', NULL, NULL", "NULL, NULL, 'MOSS', NULL, NULL", "NULL, NULL, 'FW-100', NULL, NULL",
		"NULL, NULL, 'T*', NULL, NULL", "NULL, NULL, NULL, 2, NULL", "NULL, NULL, NULL, 3, NULL", "NULL, NULL, NULL, NULL, 1.85",
		"7000000000000000011, NULL, 'Moss', NULL, NULL", "121, NULL, 'S', NULL, NULL", "152, NULL, NULL, 3, NULL",
	}
	settings = []string{
		"'priceListId', '1'", "'priceListId', '3'", "'priceRuleId', '1'", "'calculationType', 'markUp'", "'markUpPercentage', '7.5'",
		"'markDownPercentage', '12.5'", "'inPriceLists', 'no'", "'coordinatorType', 'highestPrice'",
	}
)

var contractTables = []table{
	{name: "contract", weight: 1, size: 20, fixed: "contract_id > 100",
		keys:   []column{{"contract_id", Contracts[1:]}},
		values: []column{{"name", optionalTexts}, {"state", pool("3 3 3 3 4")}, marked, {"family_id", families[2:]}}},
	{name: "trading", weight: 1, size: 20,
		keys: []column{{"trading_id", Contracts}},
		values: []column{
			{"reftrading_id", families}, {"reftrading_id", families}, {"state", pool("1 1 1 1 0")}, marked, {"starttime", starts}, {"endtime", finishes},
		}},
	{name: "storecntr", weight: 1, size: 20,
		keys: []column{{"store_id", pool("1 1 1 2")}, {"contract_id", Contracts}}},
	{name: "termcond", weight: 2, size: 12,
		keys:   []column{{"termcond_id", upTo(10)}, {"trading_id", Contracts}},
		values: []column{{"tcsubtype_id, bigintfield1, stringfield1", terms}, {"timefield1", starts}, {"timefield2", finishes}}},
	{name: "participnt", weight: 1, size: 2,
		keys:   []column{{"participnt_id", upTo(2)}, {"termcond_id", orNull(upTo(20))}},
		values: []column{{"partrole_id", pool("1 1 2")}}},

	{name: "catfilter", weight: 1, size: 20,
		keys:   []column{{"catfilter_id", filters}},
		values: []column{storeKey, {"identifier", texts}, {"catalog_id", append(slices.Repeat(pool("10001"), 9), "10502")}}},
	{name: "cfcatgroup", weight: 3, size: 14,
		keys:   []column{{"cfcatgroup_id", upTo(12)}, {"catfilter_id", filters}, {"catgroup_id", pool("0 1 1 2 3 4 4 5 6 7 8 8 21")}},
		values: []column{{"type", mostlyFlag}, {"condgrprelation", pool("0 0 1 1 NULL")}}},
	{name: "cfcondgrp", weight: 1, size: 8,
		keys:   []column{{"cfcondgrp_id", upTo(4)}, {"cfcatgroup_id", upTo(6)}},
		values: []column{{"conditionrelation", mostlyFlag}}},
	{name: "cfcond", weight: 1, size: 8,
		keys:   []column{{"cfcond_id", upTo(4)}, {"cfcondgrp_id", upTo(4)}},
		values: []column{{"type, attr_id, propertyname, operator", conditions}}},
	{name: "cfcondval", weight: 1, size: 16,
		keys:   []column{{"cfcondval_id", upTo(8)}, {"cfcond_id", upTo(4)}},
		values: []column{{"attrval_id, language_id, stringvalue, integervalue, floatvalue", operands}}},
	{name: "cfproductset", weight: 1, size: 8,
		keys:   []column{{"cfproductset_id", upTo(6)}, {"catfilter_id", filters}, {"productset_id", upTo(3)}},
		values: []column{{"type", append(pool("2 3 2 3"), mostlyFlag...)}}},
	{name: "prsetcerel", weight: 2, size: 12,
		keys: []column{{"productset_id", upTo(3)}, entryKey}},

	{name: "pricerule", weight: 1, size: 20,
		keys:   []column{{"pricerule_id", rules}},
		values: []column{storeKey, {"identifier", texts}, marked}},
	{name: "preletemplate", weight: 1, size: 30, fixed: "preletemplate_id < 8",
		keys:   []column{{"preletemplate_id", pool("8 9")}},
		values: []column{{"identifier", pool("'path' 'equation'")}}},
	{name: "prelement", weight: 1, size: 40,
		keys:   []column{{"prelement_id", upTo(24)}, {"pricerule_id", rules}, {"preletemplate_id", upTo(8)}, {"identifier", paths}},
		values: []column{{"parent", orNull(paths)}, sequence, sequence}},
	{name: "prelementattr", weight: 1, size: 40,
		keys: []column{{"prelement_id", upTo(24)}, {"name, value", settings}}},
}

// OfContracts generates random edits, only to the tables of contracts, filters and price rules. A random change to one row
// usually makes a filter or a rule invalid, so some edits write a whole valid filter or rule instead.
func OfContracts() *rapid.Generator[Edit] {
	tables := weighted(contractTables)
	return rapid.Custom(func(t *rapid.T) Edit {
		d := dice{t}
		c := pick(d, []func(dice) change{newFilter, newFilter, newRule, newTerms, pick(d, tables).anyChange, pick(d, tables).anyChange})(d)
		return Edit{Description: c.description, SQL: transaction(c.statements)}
	})
}
