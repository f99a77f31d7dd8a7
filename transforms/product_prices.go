package transforms

import (
	"encoding/json"
	"strings"

	"github.com/shopspring/decimal"
)

// PriceListRow says that a store has a standard price list.
type PriceListRow struct{ Store, List int64 }

// OfferRow is an offer's price in one currency. Only offers that are published, valid now and
// good for a single piece are read.
type OfferRow struct {
	ID, Entry, List  int64
	Currency, Amount string
}

// ListPriceRow is a row of LISTPRICE.
type ListPriceRow struct {
	Entry            int64
	Currency, Amount string
}

// Prices holds a decimal amount by currency.
type Prices map[string]json.Number

// PriceRule says where an offer price came from.
type PriceRule string

const (
	OwnOffer        PriceRule = "own offer"
	SumOfComponents PriceRule = "sum of components"
	CheapestItem    PriceRule = "cheapest item"
)

// Price is an entry's offer price in one currency.
type Price struct {
	Amount string
	Rule   PriceRule
	Offer  *OfferRow // that set it; nil for a sum
}

func (p Price) decimal() decimal.Decimal { return decimal.RequireFromString(p.Amount) }

// CurrencyKey is a currency as a field name, or empty if it is blank. The engine would read a dot
// as a step into an object.
func CurrencyKey(currency string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(currency)), ".", "_")
}

// ListPriceGroup is the key in "prices" of the list prices.
const ListPriceGroup = "list"

// OfferPriceGroups lists the keys in "prices" that hold the offer price.
func (s *Store) OfferPriceGroups() []string {
	if s.DefaultContract == 0 {
		return []string{"offer"}
	}
	return []string{"offer", formatID(s.DefaultContract)}
}

func (p *Products) prices(v View, e *Entry, shown []*Entry) map[string]Prices {
	groups, list, offer := map[string]Prices{}, Prices{}, Prices{}
	for _, row := range e.listPrices {
		if currency := CurrencyKey(row.Currency); currency != "" {
			list[currency] = json.Number(row.Amount)
			groups[ListPriceGroup] = list
		}
	}
	for currency, price := range p.OfferPrices(v, e, shown) {
		offer[currency] = json.Number(price.Amount)
	}
	if len(offer) > 0 {
		for _, group := range v.Store.OfferPriceGroups() {
			groups[group] = offer
		}
	}
	return groups
}

// OfferPrices gives each currency the price of the first rule that has one. It takes e's shown items.
func (p *Products) OfferPrices(v View, e *Entry, shown []*Entry) map[string]Price {
	prices := p.ownOffers(v.Store, e)
	if e.Bean == "BundleBean" {
		fillIn(prices, p.sumOfComponents(v, e))
	}
	fillIn(prices, p.cheapestItem(v.Store, e, shown))
	return prices
}

func fillIn(prices, more map[string]Price) {
	for currency, price := range more {
		if _, priced := prices[currency]; !priced {
			prices[currency] = price
		}
	}
}

// ownOffers takes, for each currency, the first offer in a list of the nearest store that has one.
func (p *Products) ownOffers(store *Store, e *Entry) map[string]Price {
	prices := map[string]Price{}
	for _, seller := range store.Path {
		for i, offer := range e.offers {
			currency := CurrencyKey(offer.Currency)
			if _, priced := prices[currency]; !priced && currency != "" && p.priceLists[PriceListRow{seller, offer.List}] {
				prices[currency] = Price{offer.Amount, OwnOffer, &e.offers[i]}
			}
		}
	}
	return prices
}

func (p *Products) cheapestItem(store *Store, e *Entry, shown []*Entry) map[string]Price {
	if len(shown) == 0 || e.Bean == "PackageBean" {
		return nil
	}
	prices := map[string]Price{}
	for _, item := range shown {
		for currency, price := range p.ownOffers(store, item) {
			lowest, priced := prices[currency]
			if !priced || price.Amount != lowest.Amount && price.decimal().LessThan(lowest.decimal()) {
				prices[currency] = Price{price.Amount, CheapestItem, price.Offer}
			}
		}
	}
	return prices
}

// sumOfComponents prices a bundle in the currencies that all its live components have a price in.
func (p *Products) sumOfComponents(v View, bundle *Entry) map[string]Price {
	sums, priced, components := map[string]decimal.Decimal{}, map[string]int{}, 0
	for _, r := range bundle.children {
		component := p.Live(v.Store, r.Child)
		if component == nil || !r.IsComponent() {
			continue
		}
		components++
		quantity := decimal.NewFromInt(1)
		if r.Quantity != nil && *r.Quantity != 0 {
			if finite(r.Quantity) == nil {
				return nil
			}
			quantity = decimal.NewFromFloat(*r.Quantity)
		}
		prices := p.ownOffers(v.Store, component)
		fillIn(prices, p.cheapestItem(v.Store, component, p.ShownItems(v, component)))
		for currency, price := range prices {
			sums[currency] = sums[currency].Add(price.decimal().Mul(quantity))
			priced[currency]++
		}
	}
	prices := map[string]Price{}
	for currency, sum := range sums {
		if priced[currency] == components {
			prices[currency] = Price{Amount: sum.String(), Rule: SumOfComponents}
		}
	}
	return prices
}
