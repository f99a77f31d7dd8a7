package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/shopspring/decimal"
)

// amounts are prices by currency, or quantities by fulfilment centre.
type amounts map[string]decimal.Decimal

func (a amounts) object() object {
	numbers := object{}
	for key, amount := range a {
		numbers[key] = json.Number(amount.String())
	}
	return numbers
}

// firstOf merges sets of prices. Each currency takes its price from the first set that has the currency.
func firstOf(rules ...amounts) amounts {
	prices := amounts{}
	for _, rule := range slices.Backward(rules) {
		maps.Copy(prices, rule)
	}
	return prices
}

func byCurrency(prices rows, column string) amounts {
	found := amounts{}
	for _, r := range prices {
		if price, ok := r.decimal(column); ok {
			found[strings.ToLower(r["currency"])] = price
		}
	}
	return found
}

func (v *view) prices(entry string) object {
	prices := v.byGroup(func(v *view) amounts { return v.offerPrice(entry) })
	prices["list"] = firstOf(v.listPrice(entry), v.sumOfComponents(entry, v.listPrice)).object()
	if contract := v.contract(); contract != "" {
		prices[contract] = prices["offer"]
	}
	return prices
}

func (v *view) offerPrice(entry string) amounts {
	ofComponent := func(component string) amounts { return firstOf(v.ownOffer(component), v.cheapestItem(component)) }
	return firstOf(v.ownOffer(entry), v.rounded(v.sumOfComponents(entry, ofComponent)), v.cheapestItem(entry))
}

// byGroup computes a price for each price group. The groups are "offer", for the standard price lists, and one
// "rule-N" for each price rule.
func (v *view) byGroup(price func(*view) amounts) object {
	groups := object{"offer": price(v).object()}
	for _, rule := range v.indexedRules() {
		groups["rule-"+rule] = price(v.under(rule)).object()
	}
	return groups
}

func (v *view) listPrice(entry string) amounts {
	offered := v.bestOffer(entry, func(store string) rows {
		return v.where("storetpc", "storeent_id", store).filter(func(r row) bool { return v.get("sttpcusg", r["sttpcusg_id"])["identifier"] == "List" })
	})
	return firstOf(offered, byCurrency(v.where("listprice", "catentry_id", entry), "listprice"))
}

func (v *view) ownOffer(entry string) amounts {
	if v.rule != "" {
		return v.rulePrice(entry)
	}
	return v.bestOffer(entry, func(store string) rows {
		return v.where("catgrptpc", "store_id", store).with("catgroup_id", "0").with("catalog_id", v.masterCatalogs()...).filter(func(r row) bool {
			list := v.get("tradeposcn", r["tradeposcn_id"])
			return !list.has("type") || list["type"] == "S"
		})
	})
}

// bestOffer returns, for each currency, the price of the entry's highest-ranking offer. It calls listsOf to get the price lists
// of each store on the store path.
func (v *view) bestOffer(entry string, listsOf func(store string) rows) amounts {
	offers := v.where("offer", "catentry_id", entry).filter(v.offerCounts)
	if len(offers) == 0 {
		return nil
	}
	var ranked []amounts
	for _, store := range v.path {
		var prices rows
		for _, offer := range offers.with("tradeposcn_id", listsOf(store).column("tradeposcn_id")...) {
			for _, price := range v.where("offerprice", "offer_id", offer["offer_id"]) {
				price = maps.Clone(price)
				price["of_list"], price["of_offer"] = v.get("tradeposcn", offer["tradeposcn_id"])["precedence"], offer["precedence"]
				prices = append(prices, price)
			}
		}
		slices.SortFunc(prices, func(a, b row) int {
			priceA, _ := a.decimal("price")
			priceB, _ := b.decimal("price")
			return cmp.Or(compareNumbers(b["of_list"], a["of_list"]), compareNumbers(b["of_offer"], a["of_offer"]), priceA.Cmp(priceB))
		})
		for _, price := range prices {
			ranked = append(ranked, byCurrency(rows{price}, "price"))
		}
	}
	return firstOf(ranked...)
}

func (v *view) offerCounts(offer row) bool {
	begun := !offer.has("startdate") || v.hasCome(offer, "startdate")
	forOne := compareNumbers(cmp.Or(offer["minimumquantity"], "1"), "1") <= 0 && compareNumbers("1", cmp.Or(offer["maximumquantity"], "1")) <= 0
	return offer["published"] == "1" && begun && !v.hasCome(offer, "enddate") && forOne &&
		!v.get("tradeposcn", offer["tradeposcn_id"]).isSet("markfordelete")
}

func (v *view) hasCome(r row, column string) bool {
	return r.has(column) && !r.time(column).After(v.now)
}

func (v *view) sumOfComponents(entry string, priceOf func(string) amounts) amounts {
	if v.entryType(entry) != "bundle" {
		return nil
	}
	components := v.children(entry).filter(isComponent)
	sums, priced := amounts{}, map[string]int{}
	for _, link := range components {
		quantity, ok := link.decimal("quantity")
		if !ok && link.has("quantity") {
			return nil
		}
		if quantity.IsZero() {
			quantity = decimal.NewFromInt(1)
		}
		for currency, price := range priceOf(link[child]) {
			sums[currency] = sums[currency].Add(price.Mul(quantity))
			priced[currency]++
		}
	}
	maps.DeleteFunc(sums, func(currency string, _ decimal.Decimal) bool { return priced[currency] < len(components) })
	return sums
}

func (v *view) cheapestItem(entry string) amounts {
	if v.entryType(entry) == "package" {
		return nil
	}
	lowest := amounts{}
	for _, item := range v.withShownItems(entry)[1:] {
		for currency, price := range v.ownOffer(item) {
			if known, ok := lowest[currency]; !ok || price.LessThan(known) {
				lowest[currency] = price
			}
		}
	}
	return lowest
}
