package explain

import (
	"context"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

func (e *explainer) readEntry(ctx context.Context, snap *sql.Snapshot, f *facts) (err error) {
	if f.rows, err = shop.ReadProducts(ctx, snap, f.stores, []int64{f.ID}); err != nil {
		return err
	}
	f.products, f.hierarchy = transforms.NewProducts(f.rows), f.rows.Hierarchy
	if row := f.row(f.ID); row != nil {
		f.ownership, f.Name = &row.Ownership, row.SKU
	}
	for _, row := range f.rows.Placements {
		f.catalogs = append(f.catalogs, row.Catalog)
	}
	if f.offers, err = shop.AllOffers(ctx, snap, f.pricedBy()); err != nil {
		return err
	}
	return e.readURLs(ctx, snap, f)
}

// row returns the entry, or a relative of it; nil if it is gone.
func (f *facts) row(id int64) *transforms.EntryRow {
	if at := slices.IndexFunc(f.rows.Entries, func(r transforms.EntryRow) bool { return r.ID == id }); at >= 0 {
		return &f.rows.Entries[at]
	}
	return nil
}

// describeEntry adds the prices of an entry that is not deleted and that the store may use, and the reasons that hide it.
func (f *facts) describeEntry(d *Document, view transforms.View, tree *transforms.Tree, built index.Document, offers []Offer) {
	entry := f.products.Live(view.Store, f.ID)
	product, placers := f.products.ParentProduct(view.Store, entry), f.products.PlacedBy(view.Store, tree, entry)
	if placers.None() {
		d.Reasons = append(d.Reasons, f.whyUnplaced(d, product))
		return
	}
	d.ListedAs = f.ID
	if product != nil && slices.Contains(placers[:], product) {
		d.ListedAs = product.ID
	}
	if hiding := f.products.HiddenByProduct(view, entry); hiding != nil {
		d.Reasons = append(d.Reasons, reason(Unpublished, "its product %s is not published", hiding.SKU).detailed("CATENTDESC, CATENTDESCOVR"))
	} else if !displayable(built.Body) {
		d.Reasons = append(d.Reasons, reason(Unpublished, "it is not published").detailed("CATENTDESC, CATENTDESCOVR"))
	}
	items := f.products.ShownItems(view, entry)
	if why := f.whyOutOfDates(entry, product, items); why != "" {
		d.Reasons = append(d.Reasons, reason(OutOfDates, "%s", why).detailed("CATENTRY.STARTDATE, ENDDATE"))
	}
	if why := f.whyOutOfRange(view, entry, items); why != "" {
		d.Reasons = append(d.Reasons, reason(OutOfRange, "the store's default contract leaves it out").detailed("%s", why))
	}
	f.describePrices(d, view, entry, items, offers)
}

// describePrices gives what a shopper pays who has no contract of their own.
func (f *facts) describePrices(d *Document, view transforms.View, entry *transforms.Entry, items []*transforms.Entry, offers []Offer) {
	filter, rule := f.defaultTerms(view.Store)
	if allowed := f.allowed(view, items, filter); len(allowed) > 0 {
		items = allowed
	}
	for _, price := range f.products.OfferPrices(view.Under(rule), entry, items) {
		p := Price{Currency: strings.ToUpper(price.Currency), Amount: price.Amount, Rule: string(price.Rule)}
		switch {
		case price.Rule == transforms.ByRule:
			p.Rule = "the default contract's price rule “" + rule.Identifier + "”"
		case rule != nil:
			p.Rule += ", by the default contract's price rule “" + rule.Identifier + "”"
		case price.Offer != nil:
			p.Offer, p.SKU = price.Offer.ID, f.row(price.Offer.Entry).SKU
		}
		d.Prices = append(d.Prices, p)
	}
	slices.SortFunc(d.Prices, func(a, b Price) int { return strings.Compare(a.Currency, b.Currency) })
	currency := strings.ToUpper(view.Store.DefaultCurrency)
	switch {
	case len(d.Prices) == 0 && rule != nil && slices.ContainsFunc(offers, func(o Offer) bool { return o.Counts && (o.entry == f.ID || entry.Type() != bundleType) }):
		d.Reasons = append(d.Reasons, reason(NoValidOffer, "it has no price, because the default contract's price rule “%s” gives it none", rule.Identifier).
			detailed("`tidelta explain --contract %d` has the steps", view.Store.DefaultContract))
	case len(d.Prices) == 0:
		d.Reasons = append(d.Reasons, reason(NoValidOffer, "it has no price, because %s", f.whyUnpriced(view.Under(rule), entry, offers)).detailed("OFFER"))
	case currency != "" && !slices.ContainsFunc(d.Prices, func(p Price) bool { return p.Currency == currency }):
		d.Reasons = append(d.Reasons, reason(NoValidOffer, "it has no price in %s, the store's currency", currency).detailed("OFFERPRICE"))
	}
}

func (f *facts) whyUnplaced(d *Document, product *transforms.Entry) Reason {
	var categories []int64
	for _, row := range f.rows.Placements {
		if row.Catalog == d.Catalog && (row.Entry == f.ID || product != nil && row.Entry == product.ID) {
			categories = append(categories, row.Category)
		}
	}
	switch {
	case len(categories) > 0:
		return reason(NoCategory, "it is only in %s, which shoppers cannot reach in %s: that is deleted, another store's, or cut off from the top",
			f.names.list(index.Category, categories), d.catalogWords()).detailed("the categories %v", categories)
	case product != nil:
		return reason(NoCategory, "neither it nor its product %s is in a category of %s", product.SKU, d.catalogWords()).detailed("CATGPENREL")
	}
	return reason(NoCategory, "it is in no category of %s", d.catalogWords()).detailed("CATGPENREL")
}

// whyOutOfDates is empty if the Query API shows the entry now. The index holds it either way.
func (f *facts) whyOutOfDates(entry, product *transforms.Entry, items []*transforms.Entry) string {
	dates := func(e *transforms.Entry) string {
		switch {
		case e == nil:
		case e.Start != nil && e.Start.After(f.now):
			return "is not on sale until " + moment(*e.Start)
		case e.End != nil && !e.End.After(f.now):
			return "was withdrawn at " + moment(*e.End)
		}
		return ""
	}
	switch {
	case dates(entry) != "":
		return "it " + dates(entry)
	case dates(product) != "":
		return "its product " + product.SKU + " " + dates(product)
	case len(items) > 0 && !slices.ContainsFunc(items, func(item *transforms.Entry) bool { return dates(item) == "" }):
		return "none of its items is on sale now: " + items[0].SKU + " " + dates(items[0])
	}
	return ""
}

// whyOutOfRange is empty if a shopper who has no contract of their own may see the entry, or one of its items.
func (f *facts) whyOutOfRange(view transforms.View, entry *transforms.Entry, items []*transforms.Entry) string {
	contract := f.standard.Document(view.Store, view.Store.DefaultContract)
	switch {
	case contract == nil:
		return ""
	case contract.Unsupported != "":
		return "all calls for it are refused: " + contract.Unsupported
	case len(items) == 0:
		if verdict := contract.Filter.Judge(new(f.products.Entitlement(view, entry, nil)), f.names.category); !verdict.Allowed {
			return verdict.Why
		}
		return ""
	}
	var why string
	for _, item := range items {
		verdict := contract.Filter.Judge(new(f.products.Entitlement(view, item, nil)), f.names.category)
		if verdict.Allowed {
			return ""
		}
		why = item.SKU + ": " + verdict.Why
	}
	return why
}
