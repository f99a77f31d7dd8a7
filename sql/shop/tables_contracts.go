package shop

import "slices"

// contractTables define contracts. Commerce writes no delta rows for them, so all are marked Small, which makes the sweep
// scan them often.
var contractTables = optionalAndSmall(slices.Concat(termTables, filterTables, ruleTables))

func optionalAndSmall(tables []Table) []Table {
	for i := range tables {
		tables[i].Optional, tables[i].Small = true, true
	}
	return tables
}

// IsRangeTable reports whether a table helps decide which entries a contract allows. A shop must have all such tables or none:
// treating a missing table as empty could show a buyer too much.
func IsRangeTable(name string) bool {
	return name != "contract" && slices.ContainsFunc(slices.Concat(termTables, filterTables), func(t Table) bool { return t.Name == name })
}

var termTables = []Table{
	{
		Name: "contract", Reports: []Report{{"contract", "contract_id"}, {"contract_family", "family_id"}},
		Key:    columns("contract_id:bigint"),
		Values: columns("name:text='' state:integer=0 markfordelete:integer=0 family_id:bigint"),
	},
	{
		Name: "trading", Reports: []Report{{"contract", "trading_id"}},
		Key:    columns("trading_id:bigint"),
		Values: columns("reftrading_id:bigint state:integer=0 markfordelete:integer=0 starttime:timestamp endtime:timestamp"),
	},
	{
		Name: "storecntr", Reports: []Report{{"contract", "contract_id"}},
		Key: columns("store_id:integer contract_id:bigint"),
	},
	{
		Name: "termcond", Reports: []Report{{"contract", "trading_id"}},
		Key:    columns("termcond_id:bigint"),
		Values: columns("trading_id:bigint! tcsubtype_id:text='' bigintfield1:bigint stringfield1:text timefield1:timestamp timefield2:timestamp"),
	},
	{
		Name: "participnt", Reports: []Report{{"term", "termcond_id"}},
		Key:    columns("participnt_id:bigint"),
		Values: columns("partrole_id:integer termcond_id:bigint"),
	},
}

// filterTables define catalog filters. A NULL type or relation is read as -1, which makes the filter unsupported.
var filterTables = []Table{
	{
		Name: "catfilter", Reports: []Report{{"filter", "catfilter_id"}},
		Key:    columns("catfilter_id:bigint"),
		Values: columns("catalog_id:bigint=0 identifier:text=''"),
	},
	{
		Name: "cfcatgroup", Reports: []Report{{"filter", "catfilter_id"}},
		Key:    columns("cfcatgroup_id:bigint"),
		Values: columns("catfilter_id:bigint! catgroup_id:bigint=0 type:integer=-1 condgrprelation:integer=-1"),
	},
	{
		Name: "cfcondgrp", Reports: []Report{{"filter_category", "cfcatgroup_id"}},
		Key:    columns("cfcondgrp_id:bigint"),
		Values: columns("cfcatgroup_id:bigint! conditionrelation:integer=-1"),
	},
	{
		Name: "cfcond", Reports: []Report{{"condition_group", "cfcondgrp_id"}},
		Key:    columns("cfcond_id:bigint"),
		Values: columns("cfcondgrp_id:bigint! type:integer=-1 attr_id:bigint propertyname:text='' operator:text=''"),
	},
	{
		Name: "cfcondval", Reports: []Report{{"condition", "cfcond_id"}},
		Key:    columns("cfcondval_id:bigint"),
		Values: columns("cfcond_id:bigint! attrval_id:bigint language_id:integer stringvalue:text='' integervalue:integer floatvalue:float"),
	},
	{
		Name: "cfproductset", Reports: []Report{{"filter", "catfilter_id"}},
		Key:    columns("cfproductset_id:bigint"),
		Values: columns("catfilter_id:bigint! productset_id:integer! type:integer=-1"),
	},
	{
		Name: "prsetcerel", Reports: []Report{{"product_set", "productset_id"}},
		Key: columns("productset_id:integer catentry_id:bigint"),
	},
}

// ruleTables define price rules. When a rule changes, only the contracts that use it directly are reported. The change can also
// affect products, and rules that include the changed rule. To catch those effects, the poller watches a hash of all price rules.
var ruleTables = []Table{
	{
		Name: "pricerule", Reports: []Report{{"price_rule", "pricerule_id"}},
		Key:    columns("pricerule_id:bigint"),
		Values: columns("identifier:text='' markfordelete:integer=0"),
	},
	{
		Name: "prelement", Reports: []Report{{"price_rule", "pricerule_id"}},
		Key:    columns("prelement_id:bigint"),
		Values: columns("pricerule_id:bigint! preletemplate_id:bigint identifier:text='' parent:text='' sequence:float"),
	},
	{
		Name: "prelementattr", Reports: []Report{{"rule_element", "prelement_id"}},
		Key: columns("prelement_id:bigint name:text value:text"),
	},
	{
		Name: "preletemplate", Reports: []Report{{"element_template", "preletemplate_id"}},
		Key:    columns("preletemplate_id:bigint"),
		Values: columns("identifier:text=''"),
	},
}
