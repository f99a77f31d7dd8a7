package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidelta/sql/shop"
	"tidelta/transforms"
)

func (f *facts) judgeOffers(view transforms.View) []Offer {
	offers := []Offer{}
	for _, row := range f.offers {
		owner := f.row(row.Entry)
		if owner == nil {
			continue
		}
		whyNot := f.whyNot(view, row)
		offers = append(offers, Offer{row.ID, owner.SKU, row.List, strings.TrimSpace(row.Currency), row.Amount, whyNot == "", whyNot})
	}
	return offers
}

// whyNot is empty for the offer that gives its own entry a price. A price rule chooses its own
// price lists, so under one only an offer's own faults count against it.
func (f *facts) whyNot(view transforms.View, row shop.AnyOffer) string {
	entry := f.products.Live(view.Store, row.Entry)
	if entry == nil {
		return "its entry is deleted or another store's"
	}
	var winner int64
	for _, price := range f.products.OfferPrices(view, entry, nil) {
		if price.Rule == transforms.OwnOffer && price.Currency == transforms.CurrencyKey(row.Currency) {
			winner = price.Offer.ID
		}
	}
	if winner == row.ID {
		return ""
	}
	_, rule := f.defaultTerms(view.Store)
	var faults []string
	for _, fault := range []struct {
		found bool
		text  string
	}{
		{rule == nil && !f.products.IsStandardList(view.Store, row.List), "its price list is not a live standard list of this store"},
		{row.Unpublished, "it is not published"},
		{row.Deleted, "it is deleted"},
		{row.Starts != "", "it starts at " + row.Starts},
		{row.Ended != "", "it ended at " + row.Ended},
		{row.MinimumQuantity != "", "it is for at least " + row.MinimumQuantity + " pieces"},
		{row.MaximumQuantity != "", "it is for at most " + row.MaximumQuantity + " pieces"},
		{slices.Contains([]string{"", "NaN", "Infinity", "-Infinity"}, row.Amount) || transforms.CurrencyKey(row.Currency) == "", "it has no price"},
	} {
		if fault.found {
			faults = append(faults, fault.text)
		}
	}
	if rule != nil {
		return strings.Join(faults, "; ")
	}
	return cmp.Or(strings.Join(faults, "; "), fmt.Sprintf("offer %d comes first, by the nearer store, then the price list's precedence, then its own, then the lower price", winner))
}

// whyUnpriced says why an entry with these offers has no price in any currency.
func whyUnpriced(offers []Offer) string {
	switch {
	case len(offers) == 0:
		return "it has no offer"
	case slices.ContainsFunc(offers, func(o Offer) bool { return o.Counts }):
		return "only some of its components, or items that are not published, have an offer that counts"
	case !slices.ContainsFunc(offers, func(o Offer) bool { return o.ID != offers[0].ID }):
		return "its only offer does not count: " + offers[0].WhyNot
	}
	return "none of its offers counts, such as that of " + offers[0].SKU + ": " + offers[0].WhyNot
}
