package model

import (
	"slices"
	"strings"
)

// terms describes the effect of a contract in a store: which catalog filter and which price rule apply.
type terms struct {
	unsupported, unpriced bool
	filter, rule          row // nil if the contract has no such term
}

func (v *view) isBetween(r row, start, end string) bool {
	return (!r.has(start) || v.hasCome(r, start)) && !v.hasCome(r, end)
}

func (v *view) isApproved(contract string) bool {
	own, trading := v.get("contract", contract), v.get("trading", contract)
	return own["state"] == "3" && trading["state"] == "1" && !own.isSet("markfordelete") && !trading.isSet("markfordelete")
}

func (v *view) isActive(contract string) bool {
	return v.isApproved(contract) && v.isBetween(v.get("trading", contract), "starttime", "endtime")
}

// contractsThat lists the store's default contract, plus its other contracts for which `pass` returns true.
func (v *view) contractsThat(pass func(string) bool) []string {
	others := v.where("storecntr", "store_id", v.store["store_id"]).filter(func(r row) bool { return pass(r["contract_id"]) })
	return slices.DeleteFunc(set(append(others.column("contract_id"), v.contract())), func(id string) bool { return id == "" })
}

// basesThat lists a contract's possible base contracts: those whose FAMILY_ID equals its REFTRADING_ID, filtered by `pass`.
func (v *view) basesThat(pass func(string) bool, contract string) []string {
	members := v.where("contract", "family_id", v.get("trading", contract)["reftrading_id"])
	return members.filter(func(r row) bool { return pass(r["contract_id"]) }).column("contract_id")
}

// nearestTerms returns those of a contract's TERMCOND rows that the `counts` function accepts. If there are none, it tries the
// contract's base contract, and so on. lost is true if a reference to a base matches no active contract, or several.
func (v *view) nearestTerms(contract string, counts func(row) bool, below ...string) (found rows, lost bool) {
	found = v.where("termcond", "trading_id", contract).filter(counts)
	if len(found) > 0 || !v.get("trading", contract).has("reftrading_id") || slices.Contains(below, contract) {
		return found, false
	}
	bases := v.basesThat(v.isActive, contract)
	if len(bases) != 1 {
		return nil, true
	}
	return v.nearestTerms(bases[0], counts, append(below, contract)...)
}

func (v *view) termsOf(contract string) (t terms) {
	const subtype = "tcsubtype_id"
	aboutRange := func(term row) bool {
		return term[subtype] == "CatalogFilterTC" || term[subtype] == "PriceTCMasterCatalogWithFiltering" || strings.HasPrefix(term[subtype], "ProductSetTC")
	}
	ofRange, rangeLost := v.nearestTerms(contract, aboutRange)
	ofPrice, priceLost := v.nearestTerms(contract, func(term row) bool {
		return term[subtype] == "PriceRuleTC" && v.isBetween(term, "timefield1", "timefield2") || strings.HasPrefix(term[subtype], "PriceTC") && !aboutRange(term)
	})
	// The named function returns the catalog filter or price rule that the TERMCOND rows refer to. It returns nil unless all the
	// rows have the wanted type and refer to the same filter or rule.
	named := func(all rows, wanted, column, table string) row {
		if len(all.with(subtype, wanted)) < len(all) || len(all.distinct(column)) != 1 {
			return nil
		}
		return v.get(table, all[0][column])
	}
	t.filter, t.rule = named(ofRange, "CatalogFilterTC", "bigintfield1", "catfilter"), named(ofPrice, "PriceRuleTC", "stringfield1", "pricerule")
	private := slices.ContainsFunc(slices.Concat(ofRange, ofPrice), func(term row) bool {
		return len(v.where("participnt", "termcond_id", term["termcond_id"]).with("partrole_id", "2")) > 0
	})
	if private || rangeLost || len(ofRange) > 0 && !v.isFilterSupported(t.filter) {
		return terms{unsupported: true}
	}
	if priceLost || len(ofPrice) > 0 && !slices.Contains(v.indexedRules(), t.rule["pricerule_id"]) {
		t.unpriced, t.rule = true, nil
	}
	return t
}

func (v *view) contractDocuments() map[string]object {
	documents := map[string]object{}
	for _, id := range v.contractsThat(v.isActive) {
		t, isDefault, group := v.termsOf(id), id == v.contract(), "offer"
		if t.rule != nil {
			group = "rule-" + t.rule["pricerule_id"]
		}
		documents[id] = object{
			"id":             object{"store": v.store["store_id"], "contract": id},
			"identifier":     object{"specification": "contract", "store": v.get("storeent", v.store["store_id"])["identifier"]},
			"workspace_name": "Base",
			"name":           exact(v.get("contract", id)["name"]),
			"default":        isDefault,
			"end":            unless(isDefault, v.get("trading", id).end("endtime")),
			"unsupported":    unless(!t.unsupported, anything),
			"unpriced":       unless(!t.unpriced, anything),
			"filter":         v.filterDocument(t.filter),
			"price_group":    unless(t.unsupported || t.unpriced && !isDefault, group),
			"price_rule":     object{"id": t.rule["pricerule_id"], "identifier": t.rule["identifier"]},
		}
	}
	return documents
}
