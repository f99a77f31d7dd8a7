package transforms

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// threeContracts returns the contracts 1, 2 and 3 of store 1. Contract 1 inherits from 2, and 2 from 3. Contract n has the
// family id 100+n. The rows also include catalog filters 1 and 2, and price rules 1 and 2.
func threeContracts(terms ...ContractTermRow) *ContractRows {
	rows := &ContractRows{Terms: terms, Rules: ruleRows(fromList(7), fromList(8))}
	rows.Filters.Filters = []FilterRow{{ID: 1, Catalog: testCatalog}, {ID: 2, Catalog: testCatalog}}
	for id := int64(1); id <= 3; id++ {
		rows.Contracts = append(rows.Contracts, ContractRow{ID: id, Family: new(100 + id), Base: new(101 + id), Active: true, Stores: []int64{1}})
	}
	rows.Contracts[2].Base = nil
	return rows
}

func filterIn(contract, filter int64) ContractTermRow {
	return ContractTermRow{Contract: contract, Type: "CatalogFilterTC", Filter: &filter, InPeriod: true}
}

func ruleIn(contract, rule int64) ContractTermRow {
	return ContractTermRow{Contract: contract, Type: "PriceRuleTC", Rule: &rule, InPeriod: true}
}

func (rows *ContractRows) with(edit func(*ContractRows)) *ContractRows {
	edit(rows)
	return rows
}

// The outcome function summarizes a contract's document in a few words, such as "filter 1, rule-2" or "unpriced, offer".
func outcome(d *ContractDocument) string {
	if d == nil {
		return "not in force"
	}
	var parts []string
	if d.Unsupported != "" {
		parts = append(parts, "unsupported")
	}
	if d.Filter != nil {
		parts = append(parts, fmt.Sprint("filter ", d.Filter.ID))
	}
	if d.Unpriced != "" {
		parts = append(parts, "unpriced")
	}
	if d.PriceGroup != "" {
		parts = append(parts, d.PriceGroup)
	}
	return strings.Join(parts, ", ")
}

func TestAContractHasItsOwnTermsOrItsBasesAndNeverGuesses(t *testing.T) {
	ofType := func(name string) ContractTermRow { return ContractTermRow{Contract: 1, Type: name, InPeriod: true} }
	outOfPeriod, privateRule, privateFilter := ruleIn(1, 1), ruleIn(2, 1), filterIn(1, 1)
	outOfPeriod.InPeriod, privateRule.Private, privateFilter.Private = false, true, true
	suspendBase := func(r *ContractRows) { r.Contracts[1].Active = false }
	denyFilters := func(r *ContractRows) { r.Denied.Filters = []string{"CFCOND"} }
	denyRules := func(r *ContractRows) { r.Denied.Rules = []string{"PRELEMENT"} }

	for _, c := range []struct {
		name string
		rows *ContractRows
		want string
	}{
		{"no terms give the offer prices", threeContracts(), "offer"},
		{"an inactive contract", threeContracts().with(func(r *ContractRows) { r.Contracts[0].Active = false }), "not in force"},
		{"another store's contract", threeContracts().with(func(r *ContractRows) { r.Contracts[0].Stores = []int64{5} }), "not in force"},
		{"a missing contract", &ContractRows{}, "not in force"},

		{"own terms come first", threeContracts(filterIn(1, 1), ruleIn(1, 1), filterIn(2, 2), ruleIn(2, 2)), "filter 1, rule-1"},
		{"filter and rule are inherited separately", threeContracts(ruleIn(2, 1), filterIn(3, 2), ruleIn(3, 2)), "filter 2, rule-1"},
		{"only a family's active member is the base", threeContracts(filterIn(2, 1), filterIn(3, 2)).with(func(r *ContractRows) {
			r.Contracts[1].Active, r.Contracts[2].Family = false, new(int64(102))
		}), "filter 2, offer"},
		{"of two rules, the one in its period applies", threeContracts(outOfPeriod, ruleIn(1, 2)), "rule-2"},
		{"a rule outside its period leaves the base's", threeContracts(outOfPeriod, ruleIn(2, 2)), "rule-2"},
		{"a cycle of bases ends", threeContracts().with(func(r *ContractRows) { r.Contracts[2].Base = new(int64(101)) }), "offer"},

		{"two filters", threeContracts(filterIn(1, 1), filterIn(1, 2)), "unsupported"},
		{"a missing filter", threeContracts(filterIn(2, 9)), "unsupported"},
		{"a filter term that names nothing", threeContracts(ofType("CatalogFilterTC")), "unsupported"},
		{"a product set term", threeContracts(ofType("ProductSetTCExclusion")), "unsupported"},
		{"an older filtering term beside a filter", threeContracts(filterIn(1, 1), ofType("PriceTCMasterCatalogWithFiltering")), "unsupported"},
		{"a private filter", threeContracts(privateFilter), "unsupported"},
		{"an inherited private rule", threeContracts(filterIn(1, 1), privateRule), "unsupported"},
		{"a base family with no active contract", threeContracts(ruleIn(1, 1)).with(suspendBase), "unsupported"},
		{"a base family with two active contracts", threeContracts().with(func(r *ContractRows) {
			r.Contracts[1].Base, r.Contracts[2].Family = nil, new(int64(102))
		}), "unsupported"},
		{"an inactive base is harmless if nothing is inherited", threeContracts(filterIn(1, 1), ruleIn(1, 1)).with(suspendBase), "filter 1, rule-1"},

		{"an inactive base, and an own filter but no rule", threeContracts(filterIn(1, 1)).with(suspendBase), "filter 1, unpriced"},
		{"two rules at once", threeContracts(ruleIn(1, 1), ruleIn(1, 2)), "unpriced"},
		{"a missing rule", threeContracts(ruleIn(1, 1)).with(func(r *ContractRows) { r.Rules.Rules = nil }), "unpriced"},
		{"another price term", threeContracts(filterIn(1, 1), ofType("PriceTCCustomPriceList")), "filter 1, unpriced"},

		{"terms that are not granted", threeContracts().with(func(r *ContractRows) { r.Denied.Terms = []string{"TERMCOND"} }), "unsupported"},
		{"a filter that is not granted", threeContracts(filterIn(1, 1)).with(denyFilters), "unsupported"},
		{"a rule that is not granted", threeContracts(ruleIn(1, 1)).with(denyRules), "unpriced"},
		{"grants that the contract does not need", threeContracts().with(denyFilters).with(denyRules), "offer"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := NewContracts(c.rows).Document(testStore(), 1)
			expect(t, outcome(d), c.want)
			if d != nil {
				expect(t, d.Problem() != "", strings.Contains(c.want, "unsupported") || strings.Contains(c.want, "unpriced"))
			}
		})
	}
}

func TestTheDefaultContractIsAlwaysInForceAndKeepsTheOfferPrices(t *testing.T) {
	store := testStore()
	store.DefaultContract = 1
	for want, rows := range map[string]*ContractRows{
		"offer":           {},
		"rule-2":          threeContracts(ruleIn(1, 2)).with(func(r *ContractRows) { r.Contracts[0].Active, r.Contracts[0].Stores = false, nil }),
		"unpriced, offer": threeContracts(ruleIn(1, 1), ruleIn(1, 2)),
		"unsupported":     threeContracts(filterIn(1, 9)),
	} {
		expect(t, outcome(NewContracts(rows).Document(store, 1)), want)
	}
	expect(t, outcome(NewContracts(&ContractRows{}).Document(testStore(), 0)), "not in force")
}

func TestAContractHasAnEndUnlessItIsTheDefault(t *testing.T) {
	rows, store := threeContracts(), testStore()
	store.DefaultContract = 1
	end := time.Date(2031, 7, 1, 0, 0, 0, 0, time.FixedZone("Paris", 2*60*60))
	rows.Contracts[0].End, rows.Contracts[1].End = &end, &end
	contracts := NewContracts(rows)
	expect(t, []string{contracts.Document(store, 1).End, contracts.Document(store, 2).End}, []string{"", "2031-06-30T22:00:00Z"})
}
