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

// The keys in "prices" of the list prices, and of what a shopper with no contract pays.
const (
	ListPriceGroup  = "list"
	OfferPriceGroup = "offer"
)

// OfferPriceGroups lists the keys in "prices" that hold the offer price.
func (s *Store) OfferPriceGroups() []string {
	if s.DefaultContract == 0 {
		return []string{OfferPriceGroup}
	}
	return []string{OfferPriceGroup, formatID(s.DefaultContract)}
}

func (p *Products) prices(v View, e *Entry, shown []*Entry) map[string]Prices {
	groups := map[string]Prices{}
	if list := p.listPrices(v.Store, e); len(list) > 0 {
		groups[ListPriceGroup] = byCurrency(list)
	}
	if prices := p.OfferPrices(v, e, shown); len(prices) > 0 {
		offer := byCurrency(prices)
		for _, group := range v.Store.OfferPriceGroups() {
			groups[group] = offer
		}
	}
	for _, rule := range p.rulesOf(v.Store) {
		if prices := p.OfferPrices(v.Under(rule), e, shown); len(prices) > 0 {
			groups[rule.Group] = byCurrency(prices)
		}
	}
	return groups
}

func (p *Products) rulesOf(store *Store) []*Rule {
	rules, known := p.storeRules[store.ID]
	if !known {
		rules = p.Rules.Indexed(store)
		p.storeRules[store.ID] = rules
	}
	return rules
}

// ownPrices has, by their group, the prices that an entry has of itself, whatever its items cost.
func (p *Products) ownPrices(v View, e *Entry) map[string]Prices {
	groups := map[string]Prices{}
	if prices := p.ownOffers(v, e); len(prices) > 0 {
		groups[OfferPriceGroup] = byCurrency(prices)
	}
	for _, rule := range p.rulesOf(v.Store) {
		if prices := rule.ownPrices(e); len(prices) > 0 {
			groups[rule.Group] = byCurrency(prices)
		}
	}
	return groups
}

func byCurrency(prices []Price) Prices {
	amounts := make(Prices, len(prices))
	for _, price := range prices {
		amounts[price.Currency] = json.Number(price.Amount)
	}
	return amounts
}

// listPrices gives each currency the best offer in a list of list prices, else LISTPRICE, else a bundle's sum.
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

// OfferPrices gives each currency the price of the first rule that has one. It takes e's shown items.
func (p *Products) OfferPrices(v View, e *Entry, shown []*Entry) []Price {
	sum := p.sumOfComponents(v.Store, e, func(component *Entry) []Price {
		return fillIn(p.ownOffers(v, component), p.cheapestItem(v, component, p.ShownItems(v, component))...)
	})
	for i := 0; v.rule != nil && i < len(sum); i++ { // a quantity may be a fraction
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

// sumOfComponents prices a bundle in the currencies that all its live components have a price in.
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
