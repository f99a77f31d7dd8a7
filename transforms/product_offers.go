package transforms

import "slices"

// PriceListRow says that a store has a price list: a standard one for a catalog, or one of list prices.
type PriceListRow struct {
	Store, List int64
	Catalog     *int64 // nil: it holds list prices
}

// OfferRow is an offer's price in one currency. Only offers that are published, valid now and
// good for a single piece are read.
type OfferRow struct {
	ID, Entry, List  int64
	Currency, Amount string
}

// nearness gives each of some price lists the place on the path of the nearest store that has it.
type nearness map[int64]int

func (n nearness) has(list int64) bool {
	_, found := n[list]
	return found
}

// storeLists is the price lists that one store uses.
type storeLists struct{ standard, list nearness }

func (p *Products) listsOf(store *Store) storeLists {
	lists, known := p.storeLists[store.ID]
	if known {
		return lists
	}
	lists = storeLists{nearness{}, nearness{}}
	masters := store.MasterCatalogs()
	for place, seller := range slices.Backward(store.Path) {
		for _, row := range p.priceLists[seller] {
			if row.Catalog == nil {
				lists.list[row.List] = place
			} else if slices.Contains(masters, *row.Catalog) {
				lists.standard[row.List] = place
			}
		}
	}
	p.storeLists[store.ID] = lists
	return lists
}

// IsStandardList reports whether the offers of a list can set the store's offer prices.
func (p *Products) IsStandardList(store *Store, list int64) bool {
	return p.listsOf(store).standard.has(list)
}

// bestOffers takes, for each currency, the entry's first offer in a list of the nearest store that has one.
func (e *Entry) bestOffers(lists nearness) (prices []Price) {
	for i, offer := range e.offers {
		if offer.Currency == "" || !lists.has(offer.List) {
			continue
		}
		price := Price{offer.Currency, offer.Amount, OwnOffer, &e.offers[i]}
		if at := indexOfCurrency(prices, offer.Currency); at < 0 {
			prices = append(prices, price)
		} else if lists[offer.List] < lists[prices[at].Offer.List] {
			prices[at] = price
		}
	}
	return prices
}
