package transforms

import "slices"

// PriceListRow says that a store uses a price list, for one catalog's selling (offer) prices or for its list prices.
type PriceListRow struct {
	Store, List int64
	Catalog     *int64 // nil if the price list supplies list prices instead of offer prices
}

// OfferRow is the price, in one currency, of an offer that is published, is valid now, and applies to a quantity of one.
type OfferRow struct {
	ID, Entry, List  int64
	Currency, Amount string
}

// nearness maps a price list's id to the position in Store.Path of the first store that uses the list.
type nearness map[int64]int

type storeLists struct{ standard, list nearness }

func (p *Products) listsOf(store *Store) storeLists {
	return p.storeLists.get(store, func() storeLists {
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
	})
}

// IsStandardList reports whether the store takes its selling prices from the given price list.
func (p *Products) IsStandardList(store *Store, list int64) bool {
	_, isStandard := p.listsOf(store).standard[list]
	return isStandard
}

// bestOffers picks an offer for each currency, from the nearest store's price list. Among equals, the first in e.offers wins.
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
