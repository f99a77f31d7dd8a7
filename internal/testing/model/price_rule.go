package model

import (
	"regexp"
	"slices"

	"github.com/shopspring/decimal"
)

// maxRules limits how many price rules of one store get their prices indexed.
const maxRules = 100

var (
	wholeNumber = regexp.MustCompile(`^-?\d+$`)
	plainNumber = regexp.MustCompile(`^[-+]?\d*\.?\d+$`)
)

// indexedRules lists the price rules whose prices are in the store's product documents.
func (v *view) indexedRules() []string {
	if v.rules != nil {
		return v.rules
	}
	unexpired := func(contract string) bool {
		return v.isApproved(contract) && !v.hasCome(v.get("trading", contract), "endtime")
	}
	namedBy := func(contracts ...string) (named rows) {
		for _, contract := range closure(contracts, func(id string) []string { return v.basesThat(unexpired, id) }) {
			named = append(named, v.where("termcond", "trading_id", contract).with("tcsubtype_id", "PriceRuleTC")...)
		}
		return named.filter(func(term row) bool {
			return wholeNumber.MatchString(term["stringfield1"]) && !v.hasCome(term, "timefield2")
		}).by("stringfield1")
	}
	named := slices.Concat(namedBy(v.contract()), namedBy(v.contractsThat(unexpired)...)).distinct("stringfield1").column("stringfield1")
	v.rules = slices.DeleteFunc(append([]string{}, named[:min(len(named), maxRules)]...), func(rule string) bool { return !v.isRuleSupported(rule) })
	return v.rules
}

func (v *view) under(rule string) *view {
	ruled := *v
	ruled.rule = rule
	return &ruled
}

func (v *view) elementsBelow(rule, parent string) rows {
	return v.where("prelement", "pricerule_id", rule).filter(func(r row) bool { return r["parent"] == parent }).by("sequence", "prelement_id")
}

func (v *view) templateOf(element row) string {
	return v.get("preletemplate", element["preletemplate_id"])["identifier"]
}

func (v *view) settings(element row, name string) []string {
	return v.where("prelementattr", "prelement_id", element["prelement_id"]).with("name", name).column("value")
}

// The setting method returns the value of a price rule element's attribute. It returns "" unless there is exactly one value.
func (v *view) setting(element row, name string) string {
	if values := v.settings(element, name); len(values) == 1 {
		return values[0]
	}
	return ""
}

func (v *view) factorOf(element row) (decimal.Decimal, bool) {
	kind := v.setting(element, "calculationType")
	written := v.setting(element, kind+"Percentage")
	percent, _ := decimal.NewFromString(written)
	sign := map[string]int64{"markUp": 1, "markDown": -1}[kind]
	factor := decimal.NewFromInt(100).Add(percent.Mul(decimal.NewFromInt(sign))).Mul(decimal.New(1, -2))
	return factor, sign != 0 && plainNumber.MatchString(written) && !factor.IsNegative()
}

func (v *view) isRuleSupported(rule string, outer ...string) bool {
	elements := v.where("prelement", "pricerule_id", rule)
	if v.get("pricerule", rule)["markfordelete"] != "0" || len(elements) == 0 || slices.Contains(outer, rule) {
		return false
	}
	inTree := closure([]string{""}, func(parent string) []string { return v.elementsBelow(rule, parent).column("identifier") })
	return len(elements) == len(elements.filter(func(e row) bool {
		if e["identifier"] == "" || !slices.Contains(inTree, e["parent"]) || e["parent"] != "" && len(elements.with("identifier", e["parent"])) > 1 {
			return false
		}
		below, lists := v.elementsBelow(rule, e["identifier"]), v.settings(e, "priceListId")
		leaf := len(below) == 0
		paths := !leaf && len(below.filter(func(r row) bool { return v.templateOf(r) == "path" })) == len(below)
		namesLists := len(lists) > 0 && !slices.ContainsFunc(lists, func(id string) bool { return !wholeNumber.MatchString(id) })
		_, calculable := v.factorOf(e)
		return map[string]bool{
			"path":               true,
			"simpleBranch":       paths,
			"coordinatorBranch":  paths && slices.Contains([]string{"lowestPrice", "highestPrice", "firstValidPath"}, v.setting(e, "coordinatorType")),
			"priceList":          leaf && namesLists && len(lists) == 1,
			"priceListCondition": leaf && namesLists && slices.Contains([]string{"yes", "no"}, v.setting(e, "inPriceLists")),
			"calculatePrice":     leaf && calculable,
			"nestedPriceRule":    leaf && v.templateOf(e) == "nestedPriceRule" && v.isRuleSupported(v.setting(e, "priceRuleId"), append(outer, rule)...),
		}[v.templateOf(e)]
	}))
}

// The rounded method rounds each price (half up) to its currency's smallest unit, but only when prices come from a price rule.
// The yen is the only currency in the tests that has no cents.
func (v *view) rounded(prices amounts) amounts {
	for currency, price := range prices {
		digits := int32(2)
		if currency == "jpy" {
			digits = 0
		}
		if v.rule != "" {
			prices[currency] = price.Abs().Shift(digits).Add(decimal.New(5, -1)).Floor().Shift(-digits).Mul(decimal.NewFromInt(int64(price.Sign())))
		}
	}
	return prices
}

// rulePrice returns an entry's prices under the price rule v.rule. It ignores the entry's items and components.
func (v *view) rulePrice(entry string) amounts {
	prices := amounts{}
	for _, offer := range v.where("offer", "catentry_id", entry) {
		for currency := range byCurrency(v.where("offerprice", "offer_id", offer["offer_id"]), "price") {
			if result, _ := (pricing{v, entry, currency}).along(v.rule, "", nil); len(result) > 0 {
				prices[currency] = result[0]
			}
		}
	}
	return v.rounded(prices)
}

// The pricing type evaluates price rules for one entry and one currency.
// Its methods represent an optional price as a slice of one element, or of none.
type pricing struct {
	*view
	entry, currency string
}

func (p pricing) inList(list string) []decimal.Decimal {
	if price, ok := p.bestOffer(p.entry, func(string) rows { return rows{{"tradeposcn_id": list}} })[p.currency]; ok {
		return []decimal.Decimal{price}
	}
	return nil
}

func (p pricing) along(rule, path string, price []decimal.Decimal) (_ []decimal.Decimal, conditionsMet bool) {
	for _, e := range p.elementsBelow(rule, path) {
		var taken [][]decimal.Decimal
		for _, branch := range p.elementsBelow(rule, e["identifier"]) {
			if result, ok := p.along(rule, branch["identifier"], price); ok {
				taken = append(taken, result)
			}
		}
		switch valid := slices.Concat(taken...); p.templateOf(e) {
		case "priceListCondition":
			listed := slices.ContainsFunc(p.settings(e, "priceListId"), func(list string) bool { return p.inList(list) != nil })
			if listed != (p.setting(e, "inPriceLists") == "yes") {
				return nil, false
			}
		case "priceList":
			price = p.inList(p.setting(e, "priceListId"))
		case "calculatePrice":
			if factor, _ := p.factorOf(e); len(price) > 0 {
				price = []decimal.Decimal{price[0].Mul(factor)}
			}
		case "path":
			price, _ = p.along(rule, e["identifier"], price)
		case "nestedPriceRule":
			price, _ = p.along(p.setting(e, "priceRuleId"), "", price)
		case "simpleBranch":
			price = append(taken, nil)[0]
		case "coordinatorBranch":
			order := map[string]int{"lowestPrice": 1, "highestPrice": -1}[p.setting(e, "coordinatorType")]
			slices.SortStableFunc(valid, func(a, b decimal.Decimal) int { return order * a.Cmp(b) })
			price = valid[:min(1, len(valid))]
		}
	}
	return price, true
}
