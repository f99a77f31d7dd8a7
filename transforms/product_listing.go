package transforms

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// BrandFacet marks a brand in ListedItem.Facets, as in "brand:Acme". The other values there start with an attribute's id.
const BrandFacet = "brand"

// RowPriceGroup returns the key under which ListedItem.Prices stores a price group's sort price. The sort price is the product's
// own price, or the item's price if the product has none. A search sorts each family by its matching items' lowest sort price.
func RowPriceGroup(group string) string { return group + rowSuffix }

// IsRowPriceGroup reports whether group is a key that RowPriceGroup returned.
func IsRowPriceGroup(group string) bool { return strings.HasSuffix(group, rowSuffix) }

const rowSuffix = "_row"

// ProductListing is the part of a product document that the Query API searches and displays.
type ProductListing struct {
	Listing          *Listing           `json:"listing,omitempty"`
	AttributeDetails []AttributeDetails `json:"attribute_details,omitempty"`
	// OwnPrices is set only for a variant. A variant has items but no Listing, so it cannot use Listing.OwnPrices.
	OwnPrices map[string]Prices `json:"own_prices,omitempty"`
}

// Listing describes a whole family in one document, normally the product's. A search can then count each family once, and require a
// single item to meet all the conditions.
type Listing struct {
	HasItems bool         `json:"has_items"`
	Items    []ListedItem `json:"items"`
	// OwnPrices are the entry's own prices, ignoring its items. They are set only if HasItems is true.
	OwnPrices   map[string]Prices      `json:"own_prices,omitempty"`
	Facets      []string               `json:"facets,omitempty"` // the ids of the family's attributes that have a facet
	PartNumbers []string               `json:"part_number,omitempty"`
	Text        map[string]ListingText `json:"text,omitempty"` // keyed by the language that the text is written in
}

// ListedItem is a published item in a Listing. An entry that has no published items lists itself as its only ListedItem.
type ListedItem struct {
	ID struct {
		Entry string `json:"catentry"`
	} `json:"id"`
	PartNumbers []string          `json:"part_number,omitempty"`
	Start       string            `json:"start,omitempty"`
	End         string            `json:"end,omitempty"`
	Categories  []string          `json:"categories"`       // the categories of the item and its family, with their ancestors
	Facets      []string          `json:"facets,omitempty"` // each as "<attribute>:<value>"
	Prices      map[string]Prices `json:"prices,omitempty"`
	StockedAt   []string          `json:"stocked_at,omitempty"`
	InStock     bool              `json:"in_stock,omitempty"`
	Entitlement Entitlement       `json:"entitlement"`
}

// Listing builds an entry's ProductListing, or returns nil if the document needs none.
func (p *Products) Listing(v View, tree *Tree, e *Entry, by Placers, content *ProductContent) (*ProductListing, error) {
	// An item normally appears in its product's Listing. It gets its own only if the product is in no category of this catalog.
	standsForFamily := by == Placers{e} || by == Placers{e, e}
	if !content.Displayable || !standsForFamily && e.Bean == itemBean {
		return nil, nil
	}
	family := withItems(e, p.ShownItems(v, e))
	part := &ProductListing{AttributeDetails: p.attributeDetails(v, family, content.Attributes)}
	if !standsForFamily {
		if len(family) > 1 {
			part.OwnPrices = p.ownPrices(v, e)
		}
		if len(part.AttributeDetails)+len(part.OwnPrices) == 0 {
			return nil, nil
		}
		return part, nil
	}

	items := family[1:]
	listing := &Listing{HasItems: len(items) > 0, PartNumbers: e.partNumbers()}
	for _, r := range e.children {
		if variant := p.Live(v.Store, r.Child); variant != nil && r.IsVariant() {
			listing.PartNumbers = append(listing.PartNumbers, variant.partNumbers()...)
		}
	}
	for id := range content.Attributes {
		if p.dictionary.nearestFacet(v.Store, id) != nil {
			listing.Facets = append(listing.Facets, formatID(id))
		}
	}
	listing.Facets, listing.PartNumbers = sortedSet(listing.Facets), sortedSet(listing.PartNumbers)

	categories, err := p.listItems(v, tree, e, items, content, listing)
	listing.Text = p.listingText(v, e, items, categories, content.Attributes)
	part.Listing = listing
	return part, err
}

// listItems sets the Items of the Listing `into`. It returns the ids of the items' categories and of those categories' ancestors.
func (p *Products) listItems(v View, tree *Tree, e *Entry, items []*Entry, content *ProductContent, into *Listing) ([]int64, error) {
	shared, err := tree.categoriesAbove(e, nil)
	if err != nil {
		return nil, err
	}
	all, sharedIDs := slices.Clone(shared), FormatIDs(shared)
	if len(items) > 0 {
		into.OwnPrices, into.Items = p.ownPrices(v, e), make([]ListedItem, 0, len(items))
	} else {
		self := ListedItem{Categories: sharedIDs, Facets: p.facetValues(v, e, p.ParentProduct(v.Store, e)), Entitlement: content.Entitlement}
		prices := maps.Clone(content.Prices)
		delete(prices, ListPriceGroup)
		delete(prices, formatID(v.Store.DefaultContract))
		into.Items = []ListedItem{self.completed(e, prices, nil, content.StockedAt)}
	}
	// Cache each ListedItem per store. Only its facets and categories vary by language and catalog.
	known := e.listedItems.get(v.Store, func() map[*Entry]ListedItem { return make(map[*Entry]ListedItem, len(items)) })
	for _, item := range items {
		listed, found := known[item]
		if !found {
			listed = p.listedItem(v, item, into.OwnPrices)
			known[item] = listed
		}
		listed.Categories, listed.Facets = sharedIDs, p.facetValues(v, item, e)
		if slices.ContainsFunc(item.placements, tree.contains) {
			own, err := tree.categoriesAbove(item, shared)
			if err != nil {
				return nil, err
			}
			listed.Categories, all = FormatIDs(own), append(all, own...)
		}
		into.Items = append(into.Items, listed)
	}
	return sortedSet(all), nil
}

func (p *Products) listedItem(v View, item *Entry, ofProduct map[string]Prices) ListedItem {
	listed := ListedItem{
		PartNumbers: sortedSet(item.partNumbers()), Start: formatTime(item.Start), End: formatTime(item.End),
		Entitlement: p.Entitlement(v, item, nil),
	}
	centres, _ := centresWithStock(v.Store, []*Entry{item})
	return listed.completed(item, p.ownPrices(v, item), ofProduct, FormatIDs(centres))
}

// completed fills in l's id, stock and prices. As in Commerce, an item without a price inherits its product's price.
func (l ListedItem) completed(e *Entry, own, ofProduct map[string]Prices, centres []string) ListedItem {
	l.ID.Entry, l.StockedAt, l.InStock, l.Prices = formatID(e.ID), centres, len(centres) > 0, map[string]Prices{}
	for _, groups := range []map[string]Prices{own, ofProduct} {
		for group := range groups {
			l.Prices[group], l.Prices[RowPriceGroup(group)] = own[group].or(ofProduct[group]), ofProduct[group].or(own[group])
		}
	}
	return l
}

// The or method merges two price maps, and modifies neither. If both have a currency, p's price wins.
func (p Prices) or(other Prices) Prices {
	if len(p) == 0 {
		return other
	} else if len(other) == 0 {
		return p
	}
	both := maps.Clone(other)
	maps.Copy(both, p)
	return both
}

func (e *Entry) partNumbers() []string {
	return slices.DeleteFunc([]string{e.SKU, e.MPN}, func(number string) bool { return number == "" })
}

// categoriesAbove returns e's categories, their ancestors, and the ids in others, as one sorted set.
func (t *Tree) categoriesAbove(e *Entry, others []int64) ([]int64, error) {
	ids := slices.Clone(others)
	for _, row := range e.placements {
		if !t.contains(row) {
			continue
		}
		paths, err := t.paths(t.nodes[row.Category])
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			ids = append(ids, path...)
		}
		if len(paths) > 1 { // a category can have thousands of paths with the same ids, so remove duplicates early
			ids = sortedSet(ids)
		}
	}
	return sortedSet(ids), nil
}

// facetValues lists e's brand and faceted attribute values. If product is not nil, it supplies those that e lacks.
func (p *Products) facetValues(v View, e, product *Entry) (values []string) {
	brand := e.Manufacturer
	add := func(row AssignmentRow) {
		if !p.isValue(v, row.Value) || p.dictionary.attribute(v.Store, row.Attribute) == nil || p.dictionary.nearestFacet(v.Store, row.Attribute) == nil {
			return
		}
		if value, _ := p.dictionary.value(v, row.Value); value.text() != "" {
			values = append(values, formatID(row.Attribute)+":"+value.text())
		}
	}
	for _, row := range e.assignments {
		add(row)
	}
	if product != nil {
		for _, row := range product.assignments {
			if !p.hasValueOf(v, e, row.Attribute) {
				add(row)
			}
		}
		brand = cmp.Or(brand, product.Manufacturer)
	}
	if brand != "" {
		values = append(values, BrandFacet+":"+brand)
	}
	return sortedSet(values)
}
