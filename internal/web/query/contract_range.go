package query

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/transforms"
)

func (sc *scope) isFiltered() bool { return sc.contract.Filter != nil }

// A contract's range is the entries that its catalog filter allows.
func (sc *scope) isInRange(d *entryDocument) bool { return sc.contract.Filter.Allows(&d.Entitlement) }

// groupingInRange returns the number and the price range of d's items that the contract allows. This is done in Go, because the
// engine would have to run the catalog filter twice for every hit.
func (sc *scope) groupingInRange(d *entryDocument) (g Grouping) {
	if d.Listing == nil {
		return g
	}
	var prices []float64
	for i := range d.Listing.Items {
		if item := &d.Listing.Items[i]; isWithin(item.Period, sc.now) && sc.contract.Filter.Allows(&item.Entitlement) {
			g.Count++
			if price, err := item.Prices[sc.priceGroup()][sc.currency].Float64(); err == nil {
				prices = append(prices, price)
			}
		}
	}
	if len(prices) > 0 {
		g.MinPrice, g.MaxPrice = formatNumber(new(slices.Min(prices))), formatNumber(new(slices.Max(prices)))
	}
	return g
}

// withEntries keeps a category only if the contract allows at least one entry in it or in its subcategories.
func (sc *scope) withEntries(ctx context.Context, categories []categoryDocument) ([]categoryDocument, error) {
	if !sc.isFiltered() || len(categories) == 0 {
		return categories, nil
	}
	var ids []string
	for _, d := range categories {
		ids = append(ids, d.ID.Category)
	}
	var questions []question
	var found buckets
	for page := range slices.Chunk(ids, maxWindow) {
		const field = items + ".categories"
		count := object{"terms": object{"field": field, "include": page, "size": len(page)}}
		questions = append(questions, sc.countAmongItems([]object{terms(field, page)}, count, &found))
	}
	err := sc.ask(ctx, questions...)
	hasEntry := map[string]bool{}
	for _, bucket := range found.Buckets {
		hasEntry[bucket.Key] = true
	}
	return slices.DeleteFunc(categories, func(d categoryDocument) bool { return !hasEntry[d.ID.Category] }), err
}

// replaceOutsiders replaces each product that the contract excludes. The stand-in is the product's cheapest matching item.
func (ps *productSearch) replaceOutsiders(ctx context.Context, rows []entryDocument) ([]entryDocument, error) {
	var outsiders []string
	for i := range rows {
		if !ps.isInRange(&rows[i]) {
			outsiders = append(outsiders, rows[i].ID.Entry)
		}
	}
	if len(outsiders) == 0 {
		return rows, nil
	}
	cheapest := object{"nested": object{"path": items, "query": ps.shownItems(ps.chosenExcept("")...), "inner_hits": object{
		"size": 1, "_source": false, "sort": []any{object{ps.priceField(): object{"unmapped_type": "double"}}, items + ".entitlement.entry"},
	}}}
	standIns := map[string]string{} // maps an excluded product's id to the id of the item that replaces it
	body := object{"query": ps.families(terms("id.catentry", outsiders), cheapest), "size": len(outsiders), "_source": "id.catentry"}
	err := ps.ask(ctx, ps.question(index.Product, body, func(result search.Result) error {
		products, err := sources[entryDocument](result)
		for i, product := range products {
			for _, item := range result.Hits.Hits[i].Inner[items].Hits.Hits {
				standIns[product.ID.Entry] = string(item.Sort[1])
			}
		}
		return err
	}))
	if err != nil {
		return nil, err
	}
	found := ps.newEntrySet("limit")
	if err := found.read(ctx, slices.Sorted(maps.Values(standIns)), nil); err != nil {
		return nil, err
	}
	var replaced []entryDocument
	for _, row := range rows {
		if item := found.byID[standIns[row.ID.Entry]]; item != nil && ps.isInRange(item) {
			item.AttributeDetails, item.grouping, item.standsIn = row.AttributeDetails, row.grouping, true
			replaced = append(replaced, *item)
		} else if ps.isInRange(&row) {
			replaced = append(replaced, row)
		}
	}
	return replaced, nil
}

// withinRange strips e of anything that would reveal entries that the contract excludes. It removes the attribute values that
// only excluded items have. It also clears the parent product's id, which (*entrySet).entry restores if that product is allowed.
func (sc *scope) withinRange(e Entry, d *entryDocument) Entry {
	if !sc.isFiltered() {
		return e
	}
	e.Product = ""
	if d.standsIn {
		e.Grouping = d.grouping
	}
	carriers := append([]*transforms.Entitlement{&d.Entitlement}, d.itemsInRange...)
	for i := 0; d.Listing != nil && i < len(d.Listing.Items); i++ {
		if item := &d.Listing.Items[i].Entitlement; sc.contract.Filter.Allows(item) {
			carriers = append(carriers, item)
		}
	}
	for i := range e.Attributes {
		e.Attributes[i].Values = slices.DeleteFunc(e.Attributes[i].Values, func(v Value) bool {
			return !slices.ContainsFunc(carriers, func(carrier *transforms.Entitlement) bool { return carrier.HasValue(v.ID) })
		})
	}
	return e
}

// sumUpItems records in d, a variant, which of its items the contract allows, and the lowest price among those items.
func (s *entrySet) sumUpItems(d *entryDocument) {
	if !s.isFiltered() || d.Listing != nil {
		return
	}
	d.itemsInRange, d.cheapestInRange = nil, ""
	for _, relative := range d.Relationship.Item {
		item := s.shown(relative.ID)
		if item == nil {
			continue
		}
		d.itemsInRange = append(d.itemsInRange, &item.Entitlement)
		written := item.indexedPrice
		if price, err := decimal.NewFromString(written); err == nil && (d.cheapestInRange == "" || price.LessThan(decimal.RequireFromString(d.cheapestInRange))) {
			d.cheapestInRange = written
		}
	}
}

func (s *entrySet) itemsOf(d *entryDocument) []transforms.Relative {
	return s.itemOwner(d).Relationship.Item
}

// itemOwner returns the document whose items the API lists in its response for d. That is normally d itself. But if d is an
// item and the contract excludes d's product, it is that product, so that a buyer can still reach the product's other items.
func (s *entrySet) itemOwner(d *entryDocument) *entryDocument {
	if product := s.byID[d.Relationship.Product.ID]; product != nil && !s.isInRange(product) && d.Type == "item" && len(d.Relationship.Item) == 0 {
		return product
	}
	return d
}

func (s *entrySet) readItemsInRange(ctx context.Context) error {
	owners := map[*entryDocument]bool{} // a set, because thousands of items may have the same itemOwner
	for _, d := range s.byID {
		if d != nil && d.Listing == nil && s.isFiltered() {
			owners[s.itemOwner(d)] = true
		}
	}
	var ids []string
	for d := range owners {
		ids = appendIDs(ids, d.Relationship.Item)
	}
	return s.readWithProducts(ctx, ids)
}

// landingPageInRange returns the address of a landing page unchanged, or "" if the contract hides that page.
func (sc *scope) landingPageInRange(ctx context.Context, address string) (string, error) {
	if address == "" || !sc.isFiltered() {
		return address, nil
	}
	withoutQuery, _, _ := strings.Cut(strings.ReplaceAll(address, "#", "?"), "?")
	targets, err := sc.readKeywords(ctx, []string{path.Base(withoutQuery)})
	if err != nil || len(targets) == 0 {
		return address, err
	}
	if shown, err := sc.inAnyCatalog().leadingToShownPages(ctx, targets); len(shown) == 0 {
		return "", err
	}
	return address, nil
}

// redirectsInRange removes the redirects to pages that the contract hides.
func (sc *scope) redirectsInRange(ctx context.Context, urls []URL) error {
	var keywords []string
	for _, u := range urls {
		if u.Redirect != "" && sc.isFiltered() {
			keywords = append(keywords, u.Redirect)
		}
	}
	if len(keywords) == 0 {
		return nil
	}
	targets, err := sc.readKeywords(ctx, keywords)
	if err != nil {
		return err
	}
	targets, err = sc.leadingToShownPages(ctx, targets)
	for i := range urls {
		if !slices.ContainsFunc(targets, func(d urlDocument) bool { return d.Identifier.URL == urls[i].Redirect }) {
			urls[i].Redirect = ""
		}
	}
	return err
}
