package transforms

import (
	"cmp"
	"slices"
)

// Entitlement has those facts about an entry that a contract's catalog filter can test. Its content does not depend on the filters,
// with one exception: "text" and "number" keys are added only for attributes that some filter compares.
type Entitlement struct {
	Entry   int64    `json:"entry,string"`
	Product int64    `json:"product,string,omitempty"`
	Keys    []string `json:"keys,omitempty"` // each as "<kind>:<value>", sorted
}

// KeyKind is the prefix of a key in an Entitlement.
type KeyKind string

const (
	keyIn           KeyKind = "in"    // a master catalog category that directly contains the entry or its product
	keyUnder        KeyKind = "under" // a keyIn category, or any category above one
	keyLink         KeyKind = "link"  // a parent-child link between two keyUnder categories; see filter_links.go
	keyValue        KeyKind = "value" // an ATTRVAL_ID that the entry has, or inherits from its product
	keyItemValue    KeyKind = "item_value"
	keyPartNumber   KeyKind = "sku" // the part number of the entry or of its product
	keyManufacturer KeyKind = "mpn"
	keyBrand        KeyKind = "brand"
	// filter_texts.go explains the next three kinds.
	keyText     KeyKind = "text"
	keyNumber   KeyKind = "number"
	keyCompared KeyKind = "compared"
)

func (k KeyKind) of(value string) string { return string(k) + ":" + value }

func (k KeyKind) ofEach(values []string) []string { return mapSlice(values, k.of) }

func (k KeyKind) ofCategory(catalog, category int64) string {
	return k.of(formatID(catalog) + "-" + formatID(category))
}

func (e *Entitlement) has(key string) bool {
	_, found := slices.BinarySearch(e.Keys, key)
	return found
}

// HasValue reports whether the entry itself, not counting its items, has the attribute value with this id.
func (e *Entitlement) HasValue(id string) bool { return e.has(keyValue.of(id)) }

// Entitlement builds the Entitlement of e, with the items' attribute values as "item_value" keys.
func (p *Products) Entitlement(v View, e *Entry, items []*Entry) Entitlement {
	d := e.entitlement.get(v.Store, func() Entitlement { return p.ownEntitlement(v, e) })
	var values []int64
	for _, item := range items {
		for _, row := range item.assignments {
			if item != e && p.isValue(v, row.Value) {
				values = append(values, row.Value)
			}
		}
	}
	if len(values) > 0 {
		d.Keys = slices.Clone(d.Keys)
		for _, value := range sortedSet(values) {
			d.Keys = append(d.Keys, keyItemValue.of(formatID(value)))
		}
		slices.Sort(d.Keys)
	}
	return d
}

func (p *Products) ownEntitlement(v View, e *Entry) Entitlement {
	const usualKeys = 16 // an initial capacity that is enough for most entries
	d := Entitlement{Entry: e.ID, Keys: make([]string, 0, usualKeys)}
	add := func(kind KeyKind, value string) {
		if value != "" {
			d.Keys = append(d.Keys, kind.of(value))
		}
	}
	var compared []ComparedValueRow
	addOf := func(of *Entry) {
		add(keyPartNumber, of.SKU)
		add(keyManufacturer, of.MPN)
		for _, row := range of.assignments {
			if p.isValue(v, row.Value) && (of == e || !p.hasValueOf(v, e, row.Attribute)) {
				add(keyValue, formatID(row.Value))
				compared = append(compared, p.comparedValues[row.Value]...)
			}
		}
	}
	addOf(e)
	brand, places := e.Manufacturer, p.masterPlaces(v.Store, e, nil)
	if product := p.ParentProduct(v.Store, e); product != nil {
		d.Product, brand = product.ID, cmp.Or(brand, product.Manufacturer)
		addOf(product)
		places = p.masterPlaces(v.Store, product, places)
	}
	for _, at := range places {
		d.Keys = append(d.Keys, at.keys...)
		if len(places) > 1 || at.hasSeveralPaths {
			d.Keys = append(d.Keys, at.links...)
		}
	}
	add(keyBrand, brand)
	d.Keys = sortedSet(append(d.Keys, comparedKeys(compared)...))
	return d
}

type masterTrees struct {
	trees  []*Tree
	places map[*node]*masterPlace
}

// masterPlace has the keys that an entry gets from being in one category of the master catalog.
type masterPlace struct {
	keys, links     []string
	hasSeveralPaths bool
}

func newMasterPlace(catalog int64, n *node) *masterPlace {
	at, passed := &masterPlace{keys: []string{keyIn.ofCategory(catalog, n.id)}}, n.ancestors()
	passed[n] = true
	for category := range passed {
		at.keys = append(at.keys, keyUnder.ofCategory(catalog, category.id))
		for _, link := range category.parents {
			at.links = append(at.links, linkKey(catalog, link.parent.id, category.id))
		}
		at.hasSeveralPaths = at.hasSeveralPaths || len(category.parents) > 1
	}
	hasCycle := len(at.links) >= len(passed)
	at.hasSeveralPaths = at.hasSeveralPaths || hasCycle
	return at
}

// masterPlaces appends a masterPlace for each master catalog category that directly contains the entry.
func (p *Products) masterPlaces(store *Store, e *Entry, places []*masterPlace) []*masterPlace {
	masters := p.masters.get(store, func() masterTrees {
		trees := slices.DeleteFunc(p.Trees(store), func(t *Tree) bool { return !t.Catalog.Master })
		return masterTrees{trees, map[*node]*masterPlace{}}
	})
	for _, tree := range masters.trees {
		for _, row := range e.placements {
			if !tree.contains(row) {
				continue
			}
			n := tree.nodes[row.Category]
			if masters.places[n] == nil {
				masters.places[n] = newMasterPlace(row.Catalog, n)
			}
			places = AppendNew(places, masters.places[n])
		}
	}
	return places
}

// ancestors returns the reachable categories above n, which include n itself if n is in a cycle.
func (n *node) ancestors() map[*node]bool {
	found := map[*node]bool{}
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		for _, link := range queue[0].parents {
			if !found[link.parent] {
				found[link.parent] = true
				queue = append(queue, link.parent)
			}
		}
	}
	return found
}
