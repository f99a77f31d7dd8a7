package model

import (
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

// firstOf takes each currency from the first of the rules that has it.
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
	offer := firstOf(v.ownOffer(entry), v.sumOfComponents(entry), v.cheapestItem(entry)).object()
	prices := object{"list": byCurrency(v.where("listprice", "catentry_id", entry), "listprice").object(), "offer": offer}
	if contract := v.contract(); contract != "" {
		prices[contract] = offer
	}
	return prices
}

func (v *view) ownOffer(entry string) amounts {
	offers := v.where("offer", "catentry_id", entry).filter(v.offerCounts).by("precedence", "offer_id")
	slices.Reverse(offers)
	var ranked []amounts
	for _, store := range v.path {
		lists := v.where("catgrptpc", "store_id", store).column("tradeposcn_id")
		for _, offer := range offers.with("tradeposcn_id", lists...) {
			ranked = append(ranked, byCurrency(v.where("offerprice", "offer_id", offer["offer_id"]), "price"))
		}
	}
	return firstOf(ranked...)
}

func (v *view) offerCounts(offer row) bool {
	list := v.get("tradeposcn", offer["tradeposcn_id"])
	begun := !offer.has("startdate") || v.hasCome(offer, "startdate")
	forOne := !offer.has("minimumquantity") || compareNumbers(offer["minimumquantity"], "1") <= 0
	return offer.isSet("published") && begun && !v.hasCome(offer, "enddate") && forOne &&
		list["type"] == "S" && !list.isSet("markfordelete")
}

func (v *view) hasCome(r row, column string) bool {
	instant, ok := r.time(column)
	return r[column] == "-infinity" || ok && !instant.After(v.now)
}

func (v *view) sumOfComponents(entry string) amounts {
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
		for currency, price := range firstOf(v.ownOffer(link[child]), v.cheapestItem(link[child])) {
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

func (v *view) inventories(entry string) object {
	sums := amounts{}
	for _, stocked := range v.withShownItems(entry) {
		for _, stock := range v.where("inventory", "catentry_id", stocked).with("store_id", v.path...) {
			if quantity, ok := stock.decimal("quantity"); ok {
				sums[stock["ffmcenter_id"]] = sums[stock["ffmcenter_id"]].Add(quantity)
				sums["total"] = sums["total"].Add(quantity)
			}
		}
	}
	inventories := object{}
	for centre, quantity := range sums.object() {
		inventories[centre] = object{"quantity": quantity}
	}
	return inventories
}
