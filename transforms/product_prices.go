package transforms

import (
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"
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
	Currency, Amount string
	Rule             PriceRule
	Offer            *OfferRow // that set it; nil for a sum
}

func (p Price) decimal() decimal.Decimal { return decimal.RequireFromString(p.Amount) }

// indexOfCurrency searches, because an entry has few currencies and a map for each would cost more.
func indexOfCurrency(prices []Price, currency string) int {
	return slices.IndexFunc(prices, func(p Price) bool { return p.Currency == currency })
}

// fillIn adds the prices of the currencies that have none yet.
func fillIn(prices []Price, more ...Price) []Price {
	for _, price := range more {
		if indexOfCurrency(prices, price.Currency) < 0 {
			prices = append(prices, price)
		}
	}
	return prices
}

// CurrencyKey is a currency as a field name, or empty if it is blank. The engine would read a dot
// as a step into an object.
func CurrencyKey(currency string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(currency)), ".", "_")
}

// keyCurrencies replaces each currency by its key.
func (rows *ProductRows) keyCurrencies() {
	for i, row := range rows.Offers {
		rows.Offers[i].Currency = CurrencyKey(row.Currency)
	}
	for i, row := range rows.ListPrices {
		rows.ListPrices[i].Currency = CurrencyKey(row.Currency)
	}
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
		if row.Currency != "" {
			list[row.Currency] = json.Number(row.Amount)
			groups[ListPriceGroup] = list
		}
	}
	for _, price := range p.OfferPrices(v, e, shown) {
		offer[price.Currency] = json.Number(price.Amount)
	}
	if len(offer) > 0 {
		for _, group := range v.Store.OfferPriceGroups() {
			groups[group] = offer
		}
	}
	return groups
}

// OfferPrices gives each currency the price of the first rule that has one. It takes e's shown items.
func (p *Products) OfferPrices(v View, e *Entry, shown []*Entry) []Price {
	prices := p.ownOffers(v.Store, e)
	if e.Bean == "BundleBean" {
		prices = fillIn(prices, p.sumOfComponents(v, e)...)
	}
	return fillIn(prices, p.cheapestItem(v.Store, e, shown)...)
}

// ownOffers takes, for each currency, the first offer in a list of the nearest store that has one.
func (p *Products) ownOffers(store *Store, e *Entry) (prices []Price) {
	for _, seller := range store.Path {
		for i, offer := range e.offers {
			if offer.Currency != "" && p.priceLists[PriceListRow{seller, offer.List}] {
				prices = fillIn(prices, Price{offer.Currency, offer.Amount, OwnOffer, &e.offers[i]})
			}
		}
	}
	return prices
}

func (p *Products) cheapestItem(store *Store, e *Entry, shown []*Entry) (lowest []Price) {
	if e.Bean == "PackageBean" {
		return nil
	}
	for _, item := range shown {
		for _, price := range p.ownOffers(store, item) {
			price.Rule = CheapestItem
			if at := indexOfCurrency(lowest, price.Currency); at < 0 {
				lowest = append(lowest, price)
			} else if price.Amount != lowest[at].Amount && price.decimal().LessThan(lowest[at].decimal()) {
				lowest[at] = price
			}
		}
	}
	return lowest
}

// sumOfComponents prices a bundle in the currencies that all its live components have a price in.
func (p *Products) sumOfComponents(v View, bundle *Entry) (prices []Price) {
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
		fromItems := p.cheapestItem(v.Store, component, p.ShownItems(v, component))
		for _, price := range fillIn(p.ownOffers(v.Store, component), fromItems...) {
			sums[price.Currency] = sums[price.Currency].Add(price.decimal().Mul(quantity))
			priced[price.Currency]++
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(sums)) {
		if priced[currency] == components {
			prices = append(prices, Price{Currency: currency, Amount: sums[currency].String(), Rule: SumOfComponents})
		}
	}
	return prices
}
