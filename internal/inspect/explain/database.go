package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// inStore says what the database makes of an entry in one store.
func (e *explainer) inStore(f *facts, store *transforms.Store) Store {
	s := Store{
		ID: store.ID, Identifier: store.Identifier, Alias: index.KeyOf(index.Product, store.ID).Alias(e.Env),
		Reasons: []Reason{}, Offers: []Offer{}, Documents: []Document{},
	}
	if owners := f.row(f.id).Owners; !(transforms.Ownership{Owners: owners}).LiveIn(store) {
		s.Reasons = append(s.Reasons, reason(OffStorePath, "it is owned by the stores %v (STORECENT), and none is on this store's path %v", owners, store.Path))
	}
	if len(f.built[store.ID]) == 0 {
		s.Reasons = append(s.Reasons, reason(NoViews, "the store has no catalog or no language"))
		return s
	}
	entry, views, trees := f.products.Live(store, f.id), e.Builder.Views(store), f.products.Trees(store)
	if entry != nil {
		s.Offers = f.judgeOffers(views[0])
	}
	for key, built := range f.built[store.ID] {
		view, tree := views[key/len(trees)], trees[key%len(trees)]
		d := Document{
			ID: built.ID, Locale: view.Language.Locale, Catalog: tree.Catalog.ID, CatalogIdentifier: tree.Catalog.Identifier,
			Reasons: []Reason{}, Prices: []Price{}, Differences: []Difference{},
		}
		switch {
		case entry == nil:
		case built.Err != nil:
			d.Reasons = append(d.Reasons, reason(Unbuildable, "it cannot be built: %v", built.Err))
		case f.products.PlacedBy(store, tree, entry).None():
			d.Reasons = append(d.Reasons, f.whyUnplaced(store, tree, entry))
		default:
			f.describe(&d, view, entry, built)
		}
		s.Documents = append(s.Documents, d)
	}
	return s
}

func (f *facts) whyUnplaced(store *transforms.Store, tree *transforms.Tree, entry *transforms.Entry) Reason {
	product := f.products.ParentProduct(store, entry)
	var categories []int64
	for _, row := range f.rows.Placements {
		if row.Catalog == tree.Catalog.ID && (row.Entry == f.id || product != nil && row.Entry == product.ID) {
			categories = append(categories, row.Category)
		}
	}
	switch {
	case len(categories) > 0:
		return reason(NoCategory, "it is only in the categories %v, which are deleted, another store's, or cut off from the top of this catalog", categories)
	case product != nil:
		return reason(NoCategory, "neither it nor its product %s is in a category of this catalog (CATGPENREL)", product.SKU)
	}
	return reason(NoCategory, "it is in no category of this catalog (CATGPENREL), and has no live product that is")
}

func (f *facts) describe(d *Document, view transforms.View, entry *transforms.Entry, built index.Document) {
	if product := f.products.HiddenByProduct(view, entry); product != nil {
		d.Reasons = append(d.Reasons, reason(Unpublished, "its product %s has no published description in this language, so displayable is false", product.SKU))
	} else if !displayable(built.Body) {
		d.Reasons = append(d.Reasons, reason(Unpublished, "it has no published description in this language (CATENTDESC, CATENTDESCOVR), so displayable is false"))
	}
	for _, price := range f.products.OfferPrices(view, entry, f.products.ShownItems(view, entry)) {
		p := Price{Currency: strings.ToUpper(price.Currency), Amount: price.Amount, Rule: string(price.Rule)}
		if price.Offer != nil {
			p.Offer, p.SKU = price.Offer.ID, f.row(price.Offer.Entry).SKU
		}
		d.Prices = append(d.Prices, p)
	}
	if len(d.Prices) == 0 {
		d.Reasons = append(d.Reasons, reason(NoValidOffer, "no valid offer gives it a price, so a search by price leaves it out"))
	}
}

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

// whyNot is empty for the offer that gives its own entry a price.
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
	var faults []string
	for _, fault := range []struct {
		found bool
		text  string
	}{
		{!f.products.IsStandardList(view.Store, row.List), fmt.Sprintf("its price list %d is not a live standard list that this store's path has for its master catalog", row.List)},
		{row.Unpublished, "it is not published"},
		{row.Deleted, "it is deleted (PUBLISHED is 2)"},
		{row.Starts != "", "it starts at " + row.Starts},
		{row.Ended != "", "it ended at " + row.Ended},
		{row.MinimumQuantity != "", "it is for at least " + row.MinimumQuantity + " pieces"},
		{row.MaximumQuantity != "", "it is for at most " + row.MaximumQuantity + " pieces"},
		{slices.Contains([]string{"", "NaN", "Infinity", "-Infinity"}, row.Amount) || transforms.CurrencyKey(row.Currency) == "", "it has no price (OFFERPRICE)"},
	} {
		if fault.found {
			faults = append(faults, fault.text)
		}
	}
	return cmp.Or(strings.Join(faults, "; "), fmt.Sprintf("offer %d comes first, by the nearer store, then the price list's precedence, then its own, then the lower price", winner))
}
