package explain

import (
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/words"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// A bundle with no offer costs the sum of its components, but a package (a kit) is priced only by its own offer.
const bundleType, packageType = "bundle", "package"

// pricedBy returns the ids of the entries whose offers can set the price of the entry f.ID. These are that entry itself, and
// its items or bundle components.
func (f *facts) pricedBy() []int64 {
	ids, row := []int64{f.ID}, f.row(f.ID)
	if row == nil || row.Type() == packageType {
		return ids
	}
	for _, relation := range f.rows.Relations {
		if relation.Child != f.ID && (relation.IsItem() || relation.IsComponent() && row.Type() == bundleType) {
			ids = append(ids, relation.Child)
		}
	}
	return ids
}

func (f *facts) judgeOffers(view transforms.View) []Offer {
	offers := []Offer{}
	for _, row := range f.offers {
		owner := f.row(row.Entry)
		if owner == nil {
			continue
		}
		whyNot := f.whyNot(view, row)
		offers = append(offers, Offer{row.ID, owner.SKU, row.List, strings.TrimSpace(row.Currency), row.Amount, whyNot == "", whyNot, row.Entry})
	}
	return offers
}

// whyNot explains why an offer does not set its entry's price. It returns "" if it finds no reason.
// If the default contract has a price rule, that rule chooses the price lists. whyNot then ignores which list the offer is in,
// and checks only the offer itself, such as whether it has expired.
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
	note := func(found bool, fault string) {
		if found {
			faults = append(faults, fault)
		}
	}
	note(rule == nil && !f.products.IsStandardList(view.Store, row.List), "its price list is not a live standard list of this store")
	note(row.Unpublished, "it is not published")
	note(row.Deleted, "it is deleted")
	note(row.Starts != "", "it starts at "+row.Starts)
	note(row.Ended != "", "it ended at "+row.Ended)
	note(row.MinimumQuantity != "", "it is for at least "+row.MinimumQuantity+" pieces")
	note(row.MaximumQuantity != "", "it is for at most "+row.MaximumQuantity+" pieces")
	note(slices.Contains([]string{"", "NaN", "Infinity", "-Infinity"}, row.Amount) || transforms.CurrencyKey(row.Currency) == "", "it has no price")
	if rule != nil || len(faults) > 0 {
		return strings.Join(faults, "; ")
	}
	return fmt.Sprintf("offer %d comes first, by the nearer store, then the price list's precedence, then its own, then the lower price", winner)
}

func (f *facts) whyUnpriced(view transforms.View, entry *transforms.Entry, offers []Offer) string {
	own := slices.DeleteFunc(slices.Clone(offers), func(o Offer) bool { return o.entryID != f.ID })
	switch {
	case entry.Type() == packageType:
		return whyNoneCounts(own) + "; a package is priced only by an offer of its own, never by its components"
	case entry.Type() == bundleType:
		return whyNoneCounts(own) + "; and " + f.whyComponentsHaveNoSum(view)
	case slices.ContainsFunc(offers, func(o Offer) bool { return o.Counts }):
		return "only items that are not published have an offer that counts"
	}
	return whyNoneCounts(offers)
}

func whyNoneCounts(offers []Offer) string {
	switch {
	case len(offers) == 0:
		return "it has no offer"
	case !slices.ContainsFunc(offers, func(o Offer) bool { return o.ID != offers[0].ID }):
		return "its only offer does not count: " + offers[0].WhyNot
	}
	return "none of its offers counts, such as that of " + offers[0].SKU + ": " + offers[0].WhyNot
}

func (f *facts) whyComponentsHaveNoSum(view transforms.View) string {
	var live int
	var unpriced []string
	for _, relation := range f.rows.Relations {
		component := f.products.Live(view.Store, relation.Child)
		if relation.Parent != f.ID || !relation.IsComponent() || component == nil {
			continue
		}
		live++
		prices := f.products.OfferPrices(view, component, f.products.ShownItems(view, component))
		// A component that is itself a bundle counts as unpriced unless it has an offer of its own.
		if !slices.ContainsFunc(prices, func(p transforms.Price) bool { return p.Rule != transforms.SumOfComponents }) {
			unpriced = append(unpriced, component.SKU)
		}
	}
	switch {
	case live == 0:
		return "it has no component to be the sum of"
	case len(unpriced) > 0:
		return "its components have no sum, for want of a price for " + words.FirstFew(unpriced, maxNamed)
	}
	return "its components have no sum: they share no currency, or a quantity is not a number"
}
