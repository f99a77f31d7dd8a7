package query

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/transforms"
)

// isFiltered reports whether the shopper's contract leaves anything out.
func (sc *scope) isFiltered() bool { return sc.terms.Filter != nil }

// inRange is the contract's part of allows. It is empty without a filter.
func (sc *scope) inRange(prefix string) []object {
	if !sc.isFiltered() {
		return nil
	}
	return []object{{"bool": object{"filter": sc.terms.inRange[prefix]}}}
}

func (sc *scope) isInRange(d *entryDocument) bool { return sc.terms.Filter.Allows(&d.Entitlement) }

// rangeFields is what a row needs of its document under a filter.
func (sc *scope) rangeFields() []string {
	if !sc.isFiltered() {
		return nil
	}
	return []string{
		"entitlement", "own_prices." + sc.priceGroup(),
		items + ".entitlement", items + ".start", items + ".end", items + ".prices." + sc.priceGroup(),
	}
}

// groupingInRange sums up a family's shown items. Under a filter a row has its items anyway, and the engine
// would have to apply the filter twice more for each row.
func (sc *scope) groupingInRange(d *entryDocument) (g Grouping) {
	if d.Listing == nil {
		return g
	}
	var prices []float64
	for i := range d.Listing.Items {
		if item := &d.Listing.Items[i]; holds(item.Period, sc.now) && sc.terms.Filter.Allows(&item.Entitlement) {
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

// withEntries keeps those of some categories that have a shown entry in or below them. Without a filter it keeps all.
func (sc *scope) withEntries(ctx context.Context, categories []categoryDocument) ([]categoryDocument, error) {
	if !sc.isFiltered() || len(categories) == 0 {
		return categories, nil
	}
	var ids []string
	for _, d := range categories {
		ids = append(ids, d.ID.Category)
	}
	var questions []question
	stocked := map[string]bool{}
	for page := range slices.Chunk(ids, maxWindow) {
		const field = items + ".categories"
		inPage := terms(field, page)
		body := object{
			"query": sc.families(sc.withItem(inPage)), "size": 0,
			"aggs": object{allChoices: sc.amongItems([]object{inPage}, object{"values": object{"terms": object{"field": field, "include": page, "size": len(page)}}})},
		}
		questions = append(questions, sc.question(index.Product, body, func(result search.Result) error {
			var counts map[string]facetCounts
			err := aggregations(&counts)(result)
			for _, bucket := range counts[allChoices].Matching.Values.Buckets {
				stocked[bucket.Key] = true
			}
			return err
		}))
	}
	err := sc.ask(ctx, questions...)
	return slices.DeleteFunc(categories, func(d categoryDocument) bool { return !stocked[d.ID.Category] }), err
}

// checkCategory finds out whether the category that is searched has any entry in range. On a page without
// search words, the probe already tells.
func (l *listing) checkCategory() []question {
	if !l.isFiltered() || l.text.typed == "" {
		return nil
	}
	body := object{"query": l.families(l.withItem(l.inCategory()...)), "size": 0, "track_total_hits": 1}
	return []question{l.question(index.Product, body, func(result search.Result) error {
		l.hasEntries = l.hasEntries || result.Hits.Total.Value > 0
		return nil
	})}
}

// replaceOutsiders gives the row of a product that is outside the range to the cheapest of its items that were found.
func (l *listing) replaceOutsiders(ctx context.Context, rows []entryDocument) ([]entryDocument, error) {
	var outsiders []string
	for i := range rows {
		if !l.isInRange(&rows[i]) {
			outsiders = append(outsiders, rows[i].ID.Entry)
		}
	}
	if len(outsiders) == 0 {
		return rows, nil
	}
	cheapest := object{"nested": object{"path": items, "query": l.shownItems(l.chosenBut("")...), "inner_hits": object{
		"size": 1, "_source": false, "sort": []any{object{l.priceField(): object{"unmapped_type": "double"}}, items + ".entitlement.entry"},
	}}}
	standIns, ids := map[string]string{}, []string{}
	body := object{"query": l.families(terms("id.catentry", outsiders), cheapest), "size": len(outsiders), "_source": "id.catentry"}
	err := l.ask(ctx, l.question(index.Product, body, func(result search.Result) error {
		products, err := sources[entryDocument](result)
		for i, product := range products {
			for _, item := range result.Hits.Hits[i].Inner[items].Hits.Hits {
				standIns[product.ID.Entry], ids = string(item.Sort[1]), append(ids, string(item.Sort[1]))
			}
		}
		return err
	}))
	if err != nil {
		return nil, err
	}
	found := l.newEntrySet("limit")
	if err := found.read(ctx, ids, nil); err != nil {
		return nil, err
	}
	var replaced []entryDocument
	for _, row := range rows {
		if item := found.byID[standIns[row.ID.Entry]]; item != nil && l.isInRange(item) {
			item.AttributeDetails, item.grouping, item.standsIn = row.AttributeDetails, row.grouping, true
			replaced = append(replaced, *item)
		} else if l.isInRange(&row) {
			replaced = append(replaced, row)
		}
	}
	return replaced, nil
}

// withinRange removes from a row what may belong to entries outside the range: the values that only such items have,
// and the id of its product. entrySet.entry puts that id back if the product is shown.
func (sc *scope) withinRange(e Entry, d *entryDocument) Entry {
	if !sc.isFiltered() {
		return e
	}
	if e.Product = ""; d.standsIn {
		e.Grouping = d.grouping
	}
	carriers := append([]*transforms.Entitlement{&d.Entitlement}, d.itemsInRange...)
	for i := 0; d.Listing != nil && i < len(d.Listing.Items); i++ {
		if item := &d.Listing.Items[i].Entitlement; sc.terms.Filter.Allows(item) {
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

// priceInRange returns the price of an entry's cheapest item in range. differs reports whether that replaces the
// indexed price, which may be that of an item outside the range. A bundle's and a package's never come from items.
func (sc *scope) priceInRange(d *entryDocument) (price string, differs bool) {
	switch {
	case !sc.isFiltered() || d.Type == "package" || d.Type == "bundle":
		return "", false
	case d.Listing != nil:
		return d.grouping.MinPrice, d.Listing.HasItems && d.Listing.OwnPrices[sc.priceGroup()][sc.currency] == ""
	}
	return d.cheapestInRange, len(d.Relationship.Item) > 0 && d.OwnPrices[sc.priceGroup()][sc.currency] == ""
}

// sumUpItems notes a variant's items in range, and their lowest price. The engine can do that only for the entry
// that stands for a family.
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

// itemsOf lists an entry's items.
func (s *entrySet) itemsOf(d *entryDocument) []transforms.Relative {
	return s.listerOf(d).Relationship.Item
}

// listerOf returns the document that lists an entry's items. An item that stands in for its product has that
// product's, so a buyer can reach them all.
func (s *entrySet) listerOf(d *entryDocument) *entryDocument {
	if product := s.byID[d.Relationship.Product.ID]; product != nil && !s.isInRange(product) && d.Type == "item" && len(d.Relationship.Item) == 0 {
		return product
	}
	return d
}

// readItemsInRange reads the items that sumUpItems and itemsOf need, and the products of those.
func (s *entrySet) readItemsInRange(ctx context.Context) error {
	listers := map[*entryDocument]bool{} // thousands of items may share one
	for _, d := range s.byID {
		if d != nil && d.Listing == nil && s.isFiltered() {
			listers[s.listerOf(d)] = true
		}
	}
	var ids []string
	for d := range listers {
		ids = appendIDs(ids, d.Relationship.Item)
	}
	if err := s.read(ctx, ids, nil); err != nil {
		return err
	}
	return s.read(ctx, nil, nil)
}

// landingPageInRange returns the address of a landing page, or "" if it ends in the keyword of a page which the
// contract does not show.
func (sc *scope) landingPageInRange(ctx context.Context, address string) (string, error) {
	if address == "" || !sc.isFiltered() {
		return address, nil
	}
	withoutQuery, _, _ := strings.Cut(strings.ReplaceAll(address, "#", "?"), "?")
	targets, err := sc.readKeywords(ctx, []string{path.Base(withoutQuery)})
	if err != nil || len(targets) == 0 {
		return address, err
	}
	if targets, err = sc.inAnyCatalog().leadingToShownPages(ctx, targets); len(targets) == 0 {
		return "", err
	}
	return address, nil
}

// redirectsInRange removes the redirects that lead to a page which the contract does not show.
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
