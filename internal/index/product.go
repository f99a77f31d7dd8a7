package index

import (
	"context"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Product is the index type for a store's entries, except deleted ones. An entry has one document per language and catalog.
const Product event.Kind = "product"

// notInFacets are the often-changed tables that cannot affect a category's facets.
var notInFacets = []string{"inventory", "offer", "offerprice", "listprice", "catentdesc", "catentdescovr", "massoccece", "catgrpdesc"}

// notInLiveness lists the tables that cannot affect whether an entry is deleted, or which stores own it.
var notInLiveness = slices.DeleteFunc(shop.TableNames(), func(name string) bool { return name == "catentry" || name == "storecent" })

var productType = Type{
	Kind: Product, Noun: "entry", Format: 3, Size: Large, Braking: Weighed, HasAttachments: true,
	scope: perCatalog, read: readProducts, tally: shop.TallyProducts, fields: productFields, hasTimes: true, customKey: "catentry_id",
	naming: naming{id: "id.catentry", identifier: "identifier.sku"},
	Needs:  changes.Needs{Links: "unrecorded_product", Alarms: "unset_alarms", PriceRules: true},
	Dependents: []dependents.Step{
		{When: dependents.Reported, Relation: changes.RelativesOfEntries, Kind: Product, Action: event.Build},
		// A document has only the ids of its associated entries, such as accessories. So the document needs rebuilding only if
		// such an entry is deleted, or moves to another store.
		{When: dependents.Reported, Unless: notInLiveness, Relation: changes.AssociatesOfEntries, Kind: Product, Action: event.Build},
		// A category's facets come from its entries' attributes.
		{When: dependents.Always, Unless: notInFacets, Relation: changes.CategoriesOfEntries, Kind: Category, Action: event.Build, Coalesced: true},
		// In the live lane, check every attachment for a replaced file. In the bulk lane, read only those with new or changed rows.
		{When: dependents.ReportedLive, Relation: changes.AssetsOfEntries, Kind: event.Attachment, Action: event.Update},
		{When: dependents.NotReportedLive, Relation: changes.UnreadAssetsOfEntries, Kind: event.Attachment, Action: event.Build},
	},
	Stages: []Stage{
		{"Product Stage 1b", "Enrich Document - Overrides", []string{"product/overrides"}},
		{"Product Stage 1b", "Enrich Document - Associations", []string{"product/associations"}},
		{"Product Stage 1b", "Enrich Document - Attachments", []string{"product/attachment"}},
		{"Product Stage 1e", "Find Attributes", []string{"product/assignments"}},
		{"Product Stage 1h", "Child Items", []string{"product/relations"}},
		{"Product Stage 1i", "Parent Category", []string{"product/placements"}},
		{"Price Stage 1a", "Product Prices", []string{"product/offers", "product/list_prices", "product/price_lists"}},
		{"Inventory Stage 1", "Product Inventory", []string{"product/stock"}},
		{"Product Stage 1a", "Product Document", []string{"product/"}},
	},
}

func readProducts(ctx context.Context, r request) (writeFunc, error) {
	rows, err := shop.ReadProducts(ctx, r.snap, r.stores, r.ids)
	if err != nil {
		return nil, err
	}
	texts, err := readTexts(ctx, r.snap, rows.Attachments, r.options.AttachmentUsages)
	if err != nil {
		return nil, err
	}
	products := transforms.NewProducts(rows)
	return func(w *writer) error {
		p := productWriter{writer: w, products: products, texts: texts, trees: w.trees(products.Hierarchy)}
		p.placements = make([]sharedPlacement, len(w.prefixes))
		for _, id := range r.ids {
			if err := p.write(id); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// productWriter assembles product documents from parts. It encodes each part once, and reuses it in the entry's other documents.
type productWriter struct {
	*writer
	products *transforms.Products
	texts    *texts
	trees    []*transforms.Tree

	identity, facts, content part
	listing                  part
	built                    *transforms.ProductContent // p.content before it was encoded
	placements               []sharedPlacement
	text                     part
	textKeys                 []string // the keys of the attachments whose text is now in p.text
}

// sharedPlacement caches the previous document's category fields. The next document can often reuse them, because a product
// and its items are in the same categories and have adjacent ids.
type sharedPlacement struct {
	part
	of transforms.Placers
}

func (p *productWriter) write(id int64) error {
	entry := p.products.Live(p.store, id)
	p.facts.reset()
	for v, view := range p.views {
		p.content.reset()
		if err := p.buildText(view, entry); err != nil {
			return err
		}
		for t, tree := range p.trees {
			position := v*len(p.trees) + t
			if err := p.emit(position, id, p.parts(position, view, tree, entry)...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *productWriter) parts(position int, view transforms.View, tree *transforms.Tree, entry *transforms.Entry) []*part {
	if entry == nil {
		return nil
	}
	placedBy := p.products.PlacedBy(p.store, tree, entry)
	if placedBy.None() {
		return nil
	}
	p.encode(&p.identity, entry.Identity(view, tree.Catalog))
	if !p.facts.built() {
		p.encode(&p.facts, p.products.Facts(p.store, entry))
	}
	if !p.content.built() {
		p.buildContent(view, entry)
	}
	placement := &p.placements[position]
	if placement.of != placedBy {
		placement.of = placedBy
		p.buildPlacement(&placement.part, view, tree, placedBy)
	}
	p.buildListing(view, tree, entry, placedBy)
	return []*part{&p.identity, &p.facts, &p.content, &p.text, &placement.part, &p.listing}
}

func (p *productWriter) buildContent(view transforms.View, entry *transforms.Entry) {
	p.built = p.products.Content(view, entry)
	p.encode(&p.content, p.built)
	for id := range p.built.Attributes {
		p.content.fields = append(p.content.fields, search.AttributeField(id))
	}
	for group, prices := range p.built.Prices {
		for currency := range prices {
			p.content.fields = append(p.content.fields, search.PriceField(group, currency))
		}
	}
}

func (p *productWriter) buildListing(view transforms.View, tree *transforms.Tree, entry *transforms.Entry, by transforms.Placers) {
	p.listing.reset()
	built, err := p.products.Listing(view, tree, entry, by, p.built)
	p.listing.err = err
	if built == nil || err != nil {
		return
	}
	p.encode(&p.listing, built)
	if built.Listing == nil {
		return
	}
	for language := range built.Listing.Text {
		p.listing.fields = append(p.listing.fields, search.ListedTextField(language))
	}
	seen := map[search.Field]bool{}
	for _, item := range built.Listing.Items {
		for group, prices := range item.Prices {
			for currency := range prices {
				if field := listedPriceField(group, currency); !seen[field] {
					seen[field] = true
					p.listing.fields = append(p.listing.fields, field)
				}
			}
		}
	}
}

func listedPriceField(group, currency string) search.Field {
	if transforms.IsRowPriceGroup(group) {
		return search.ListedPriceField(group, currency).OnlySorted()
	}
	return search.ListedPriceField(group, currency)
}

// buildText encodes the text of an entry's attachments, unless the previous document had the same attachments.
func (p *productWriter) buildText(view transforms.View, entry *transforms.Entry) error {
	var keys []string
	if entry != nil {
		keys = entry.TextKeys(view, p.texts.usages)
	}
	if slices.Equal(keys, p.textKeys) {
		return nil
	}
	p.text.reset()
	p.textKeys = keys
	if len(keys) == 0 {
		return nil
	}
	bodies, err := p.texts.get(keys)
	p.encode(&p.text, transforms.JoinTexts(bodies))
	return err
}

func (p *productWriter) buildPlacement(into *part, view transforms.View, tree *transforms.Tree, by transforms.Placers) {
	into.reset()
	placement, err := tree.Placement(view, by)
	if err != nil {
		into.err = err
		return
	}
	p.encode(into, placement)
	into.fields = append(into.fields, search.PathField(tree.Catalog.ID))
	for _, category := range placement.Category {
		into.fields = append(into.fields, search.CategoryField(tree.Catalog.ID, category.ID))
	}
}

func productFields(ctx context.Context, snap *sql.Snapshot, store transforms.Store) ([]search.Field, error) {
	keys, err := shop.ReadProductKeys(ctx, snap, store)
	if err != nil {
		return nil, err
	}
	var fields []search.Field
	for _, catalog := range store.Catalogs {
		fields = append(fields, search.PathField(catalog.ID))
	}
	for _, view := range store.Views(true) {
		for _, language := range view.TextLanguages() {
			if field := search.ListedTextField(language); !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
	}
	listed, groups := []string{transforms.OfferPriceGroup}, store.OfferPriceGroups()
	for _, rule := range transforms.NewRules(keys.Rules).Indexed(&store) {
		listed, groups = append(listed, rule.Group), append(groups, rule.Group)
	}
	for _, used := range keys.Currencies {
		switch currency := transforms.CurrencyKey(used.Code); {
		case currency == "":
		case used.List:
			fields = append(fields, search.PriceField(transforms.ListPriceGroup, currency))
		default:
			for _, group := range listed {
				fields = append(fields, listedPriceField(group, currency), listedPriceField(transforms.RowPriceGroup(group), currency))
			}
			for _, group := range groups {
				fields = append(fields, search.PriceField(group, currency))
			}
		}
	}
	for _, id := range keys.Attributes {
		fields = append(fields, search.AttributeField(id))
	}
	for _, category := range keys.Categories {
		fields = append(fields, search.CategoryField(category.Catalog, category.ID))
	}
	return fields, nil
}
