package transforms

import "slices"

// PriceListRow says that a store uses a price list, either for a catalog's offer prices or for list prices.
type PriceListRow struct {
	Store, List int64
	Catalog     *int64 // nil if the list is for list prices
}

// OfferRow is an offer's price in one currency. Only offers that are published, valid now and
// good for a single piece are read.
type OfferRow struct {
	ID, Entry, List  int64
	Currency, Amount string
}

// nearness maps a price list to the index in Store.Path of the first store that uses the list.
type nearness map[int64]int

type storeLists struct{ standard, list nearness }

func (p *Products) listsOf(store *Store) storeLists {
	return p.storeLists.get(store, func() storeLists { return p.findLists(store) })
}

func (p *Products) findLists(store *Store) storeLists {
	lists := storeLists{nearness{}, nearness{}}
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
	return lists
}

// IsStandardList reports whether the offers of a list can set the store's offer prices.
func (p *Products) IsStandardList(store *Store, list int64) bool {
	_, isStandard := p.listsOf(store).standard[list]
	return isStandard
}

// bestOffers picks each currency's offer: the nearest store's list wins, and then the order of e.offers.
func (e *Entry) bestOffers(lists nearness) (prices []Price) {
	for i, offer := range e.offers {
		place, isUsed := lists[offer.List]
		if offer.Currency == "" || !isUsed {
			continue
		}
		price := Price{offer.Currency, offer.Amount, OwnOffer, &e.offers[i]}
		if at := indexOfCurrency(prices, offer.Currency); at < 0 {
			prices = append(prices, price)
		} else if place < lists[prices[at].Offer.List] {
			prices[at] = price
		}
	}
	return prices
}
