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
	f.rows, err = shop.ReadProducts(ctx, snap, f.stores, []int64{f.ID})
	if err != nil {
		return err
	}
	f.products, f.hierarchy = transforms.NewProducts(f.rows), f.rows.Hierarchy
	if row := f.row(f.ID); row != nil {
		f.ownership, f.Name = &row.Ownership, row.SKU
	}
	for _, row := range f.rows.Placements {
		f.catalogs = append(f.catalogs, row.Catalog)
	}
	f.offers, err = shop.AllOffers(ctx, snap, f.pricedBy())
	if err != nil {
		return err
	}
	return e.readURLs(ctx, snap, f)
}

func (f *facts) row(id int64) *transforms.EntryRow {
	if at := slices.IndexFunc(f.rows.Entries, func(r transforms.EntryRow) bool { return r.ID == id }); at >= 0 {
		return &f.rows.Entries[at]
	}
	return nil
}

// describeEntry adds to d the entry's prices, and any reasons why the entry is hidden.
// The entry must not be deleted, and must belong to the store or to another store on its Commerce store path.
func (f *facts) describeEntry(d *Document, view transforms.View, tree *transforms.Tree, built index.Document, offers []Offer) {
	entry := f.products.Live(view.Store, f.ID)
	product, placers := f.products.ParentProduct(view.Store, entry), f.products.PlacedBy(view.Store, tree, entry)
	if placers.None() {
		f.noteUnplaced(d, product)
		return
	}
	d.ListedAs = f.ID
	if product != nil && slices.Contains(placers[:], product) {
		d.ListedAs = product.ID
	}
	if hiding := f.products.HiddenByProduct(view, entry); hiding != nil {
		d.Reasons.add(Unpublished, "its product %s is not published", hiding.SKU).detail("CATENTDESC, CATENTDESCOVR")
	} else if !displayable(built.Body) {
		d.Reasons.add(Unpublished, "it is not published").detail("CATENTDESC, CATENTDESCOVR")
	}
	items := f.products.ShownItems(view, entry)
	if why := f.whyOutOfDates(entry, product, items); why != "" {
		d.Reasons.add(OutOfDates, "%s", why).detail("CATENTRY.STARTDATE, ENDDATE")
	}
	if why := f.whyOutOfRange(view, entry, items); why != "" {
		d.Reasons.add(OutOfRange, "the store's default contract leaves it out").detail("%s", why)
	}
	f.describePrices(d, view, entry, items, offers)
}

func (f *facts) describePrices(d *Document, view transforms.View, entry *transforms.Entry, items []*transforms.Entry, offers []Offer) {
	filter, rule := f.defaultTerms(view.Store)
	if allowed := f.allowedItems(view, items, filter); len(allowed) > 0 {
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
	case len(d.Prices) == 0 && rule != nil && slices.ContainsFunc(offers, func(o Offer) bool { return o.Counts && (o.entryID == f.ID || entry.Type() != bundleType) }):
		d.Reasons.add(NoValidOffer, "it has no price, because the default contract's price rule “%s” gives it none", rule.Identifier).
			detail("`tidelta explain --contract %d` has the steps", view.Store.DefaultContract)
	case len(d.Prices) == 0:
		d.Reasons.add(NoValidOffer, "it has no price, because %s", f.whyUnpriced(view.Under(rule), entry, offers)).detail("OFFER")
	case currency != "" && !slices.ContainsFunc(d.Prices, func(p Price) bool { return p.Currency == currency }):
		d.Reasons.add(NoValidOffer, "it has no price in %s, the store's currency", currency).detail("OFFERPRICE")
	}
}

func (f *facts) noteUnplaced(d *Document, product *transforms.Entry) {
	var categories []int64
	for _, row := range f.rows.Placements {
		if row.Catalog == d.Catalog && (row.Entry == f.ID || product != nil && row.Entry == product.ID) {
			categories = append(categories, row.Category)
		}
	}
	switch {
	case len(categories) > 0:
		f.noteUnreachable(d, "in", categories)
	case product != nil:
		d.Reasons.add(NoCategory, "neither it nor its product %s is in a category of %s", product.SKU, d.catalogWords()).detail("CATGPENREL")
	default:
		d.Reasons.add(NoCategory, "it is in no category of %s", d.catalogWords()).detail("CATGPENREL")
	}
}

// whyOutOfDates says why an entry's dates keep it off sale, or returns "". Such an entry is still indexed.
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

// whyOutOfRange says why the store's default contract excludes the entry. It returns "" if the entry or any item is allowed.
func (f *facts) whyOutOfRange(view transforms.View, entry *transforms.Entry, items []*transforms.Entry) string {
	contract := f.defaultContracts.Document(view.Store, view.Store.DefaultContract)
	switch {
	case contract == nil:
		return ""
	case contract.Unsupported != "":
		return "all calls for it are refused: " + contract.Unsupported
	case len(items) == 0:
		items = []*transforms.Entry{entry}
	}
	var why string
	for _, item := range items {
		verdict := contract.Filter.Judge(new(f.products.Entitlement(view, item, nil)), f.names.category)
		if verdict.Allowed {
			return ""
		}
		why = verdict.Why
		if item != entry {
			why = item.SKU + ": " + why
		}
	}
	return why
}
