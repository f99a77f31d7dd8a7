package transforms

import (
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/shopspring/decimal"
)

// ListPriceRow is a row of LISTPRICE.
type ListPriceRow struct {
	Entry            int64
	Currency, Amount string
}

// Prices maps a currency to a decimal amount.
type Prices map[string]json.Number

// PriceSource says where an offer price came from.
type PriceSource string

const (
	OwnOffer        PriceSource = "own offer"
	SumOfComponents PriceSource = "sum of components"
	CheapestItem    PriceSource = "cheapest item"
	ByRule          PriceSource = "the contract's price rule"
)

// Price is an entry's offer price in one currency.
type Price struct {
	Currency, Amount string
	Rule             PriceSource
	Offer            *OfferRow // the offer that set the price; nil if the price is a bundle's sum or comes from a price rule
}

func (p Price) decimal() decimal.Decimal { return decimal.RequireFromString(p.Amount) }

// indexOfCurrency searches linearly: an entry has so few currencies that a map would cost more.
func indexOfCurrency(prices []Price, currency string) int {
	return slices.IndexFunc(prices, func(p Price) bool { return p.Currency == currency })
}

// fillIn appends each price in `more` to `prices`, unless `prices` already has a price in that currency.
func fillIn(prices []Price, more ...Price) []Price {
	for _, price := range more {
		if indexOfCurrency(prices, price.Currency) < 0 {
			prices = append(prices, price)
		}
	}
	return prices
}

// CurrencyKey turns a currency into a field name. Dots are replaced, since the engine reads a dot as a nested object.
func CurrencyKey(currency string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(currency)), ".", "_")
}

// These are keys in a document's "prices" field: one for list prices, and one for what a shopper without a contract pays.
const (
	ListPriceGroup  = "list"
	OfferPriceGroup = "offer"
)

// OfferPriceGroups lists the keys under which a document's "prices" field has the store's offer price.
func (s *Store) OfferPriceGroups() []string {
	if s.DefaultContract == 0 {
		return []string{OfferPriceGroup}
	}
	return []string{OfferPriceGroup, formatID(s.DefaultContract)}
}

func (p *Products) prices(v View, e *Entry, shown []*Entry) map[string]Prices {
	groups := map[string]Prices{}
	addGroup(groups, p.listPrices(v.Store, e), ListPriceGroup)
	addGroup(groups, p.OfferPrices(v, e, shown), v.Store.OfferPriceGroups()...)
	for _, rule := range p.rulesOf(v.Store) {
		addGroup(groups, p.OfferPrices(v.Under(rule), e, shown), rule.Group)
	}
	return groups
}

func (p *Products) rulesOf(store *Store) []*Rule {
	return p.storeRules.get(store, func() []*Rule { return p.Rules.Indexed(store) })
}

// ownPrices returns the entry's own prices, keyed as in a document's "prices". It ignores the entry's items and components.
func (p *Products) ownPrices(v View, e *Entry) map[string]Prices {
	groups := map[string]Prices{}
	addGroup(groups, p.ownOffers(v, e), OfferPriceGroup)
	for _, rule := range p.rulesOf(v.Store) {
		addGroup(groups, rule.ownPrices(e), rule.Group)
	}
	return groups
}

func addGroup(groups map[string]Prices, prices []Price, names ...string) {
	if len(prices) == 0 {
		return
	}
	amounts := make(Prices, len(prices))
	for _, price := range prices {
		amounts[price.Currency] = json.Number(price.Amount)
	}
	for _, name := range names {
		groups[name] = amounts
	}
}

// listPrices returns an entry's list price in each currency. It takes the first of these that exists: the best offer in a price
// list with the usage "List", the LISTPRICE row, or the sum of a bundle's components.
func (p *Products) listPrices(store *Store, e *Entry) []Price {
	own := func(e *Entry) []Price {
		prices := e.bestOffers(p.listsOf(store).list)
		for _, row := range e.listPrices {
			if row.Currency != "" {
				prices = fillIn(prices, Price{Currency: row.Currency, Amount: row.Amount})
			}
		}
		return prices
	}
	return fillIn(own(e), p.sumOfComponents(store, e, own)...)
}

// OfferPrices returns e's offer price in each currency. It takes the first of these that exists: e's own offer, the sum of a
// bundle's components, or the price of the cheapest item in `shown`.
func (p *Products) OfferPrices(v View, e *Entry, shown []*Entry) []Price {
	sum := p.sumOfComponents(v.Store, e, func(component *Entry) []Price {
		return fillIn(p.ownOffers(v, component), p.cheapestItem(v, component, p.ShownItems(v, component))...)
	})
	// A price rule's prices are rounded. Round the bundle's sum too, since a fractional quantity can add decimal places.
	for i := 0; v.rule != nil && i < len(sum); i++ {
		sum[i].Amount = roundPrice(sum[i].decimal(), sum[i].Currency)
	}
	return fillIn(fillIn(p.ownOffers(v, e), sum...), p.cheapestItem(v, e, shown)...)
}

func (p *Products) ownOffers(v View, e *Entry) []Price {
	if v.rule != nil {
		return v.rule.ownPrices(e)
	}
	return e.bestOffers(p.listsOf(v.Store).standard)
}

func (p *Products) cheapestItem(v View, e *Entry, shown []*Entry) (lowest []Price) {
	if e.Bean == packageBean {
		return nil
	}
	for _, item := range shown {
		for _, price := range p.ownOffers(v, item) {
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

// sumOfComponents adds up the prices of a bundle's components. It skips components that are deleted or not available to the store.
// It omits a currency if any remaining component has no price in that currency.
func (p *Products) sumOfComponents(store *Store, e *Entry, pricesOf func(*Entry) []Price) (prices []Price) {
	if e.Bean != bundleBean {
		return nil
	}
	sums, priced, components := map[string]decimal.Decimal{}, map[string]int{}, p.components(store, e)
	for _, component := range components {
		quantity := decimal.NewFromInt(1)
		if orZero(component.quantity) != 0 {
			if finite(component.quantity) == nil {
				return nil
			}
			quantity = decimal.NewFromFloat(*component.quantity)
		}
		for _, price := range pricesOf(component.Entry) {
			sums[price.Currency] = sums[price.Currency].Add(price.decimal().Mul(quantity))
			priced[price.Currency]++
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(sums)) {
		if priced[currency] == len(components) {
			prices = append(prices, Price{Currency: currency, Amount: sums[currency].String(), Rule: SumOfComponents})
		}
	}
	return prices
}
