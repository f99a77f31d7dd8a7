package transforms

import (
	"strings"

	"github.com/goccy/go-json"
)

// RelationRow is a row of CATENTREL.
type RelationRow struct {
	Parent, Child      int64
	Type               string
	Sequence, Quantity *float64
}

// IsItem reports whether the child is an item of the parent.
func (r RelationRow) IsItem() bool { return r.Type == "PRODUCT_ITEM" || r.Type == "VARIANT_ITEM" }

// IsVariant reports whether the child is a variant of the parent.
func (r RelationRow) IsVariant() bool { return r.Type == "PRODUCT_VARIANT" }

// IsOfProduct reports whether the relation leads from a product to one of its items or variants.
func (r RelationRow) IsOfProduct() bool { return r.Type == "PRODUCT_ITEM" || r.IsVariant() }

// IsComponent reports whether the child is a component of a bundle, package or kit.
func (r RelationRow) IsComponent() bool { return strings.HasSuffix(r.Type, "_COMPONENT") }

// AssociationRow is a row of MASSOCCECE.
type AssociationRow struct {
	From, To, Store int64
	Type            string
	Rank            string // decimal text; empty if RANK is NULL
}

// Relationship lists an entry's relatives that are live in the store (see Ownership.LiveIn).
type Relationship struct {
	Product struct {
		ID    string `json:"id,omitempty"`
		Group string `json:"group"` // collapsing search results on Group merges a product with its items
	} `json:"product"`
	Item      []Relative `json:"item,omitempty"`
	Variant   []Relative `json:"variant,omitempty"`
	Component []Relative `json:"component,omitempty"`
	Container []Relative `json:"container,omitempty"`
}

// Relative is a related entry, such as one of a product's items or one of a bundle's components.
type Relative struct {
	ID       string   `json:"id"`
	Sequence *float64 `json:"sequence,omitempty"`
	Quantity *float64 `json:"quantity,omitempty"`
}

// Association is a cross-sell, up-sell or similar link to another entry.
type Association struct {
	ID       string      `json:"id"`
	Type     string      `json:"type,omitempty"`
	Sequence json.Number `json:"sequence,omitempty"`
}

// ParentProduct returns the live product that has e as an item or variant, or nil. If there are several, the lowest id wins.
func (p *Products) ParentProduct(store *Store, e *Entry) (product *Entry) {
	for _, r := range e.parents {
		if parent := p.Live(store, r.Parent); parent != nil && r.IsOfProduct() && (product == nil || parent.ID < product.ID) {
			product = parent
		}
	}
	return product
}

// items returns the relations from e to its live items, one for each item.
func (p *Products) items(store *Store, e *Entry) (items []RelationRow) {
	seen := make(map[int64]bool, len(e.children))
	for _, r := range e.children {
		if r.IsItem() && !seen[r.Child] && p.Live(store, r.Child) != nil {
			seen[r.Child] = true
			items = append(items, r)
		}
	}
	return items
}

type component struct {
	*Entry
	quantity *float64
}

func (p *Products) components(store *Store, e *Entry) (components []component) {
	for _, r := range e.children {
		if child := p.Live(store, r.Child); child != nil && r.IsComponent() {
			components = append(components, component{child, r.Quantity})
		}
	}
	return components
}

func withItems(e *Entry, shown []*Entry) []*Entry {
	all := append(make([]*Entry, 0, 1+len(shown)), e)
	for _, item := range shown {
		if item != e {
			all = append(all, item)
		}
	}
	return all
}

// ShownItems lists e's items that have a published description. Only these contribute to e's attribute values, prices and stock.
func (p *Products) ShownItems(v View, e *Entry) (shown []*Entry) {
	for _, r := range p.items(v.Store, e) {
		if item := p.entries[r.Child]; p.description(v, item).Published {
			shown = append(shown, item)
		}
	}
	return shown
}

func (p *Products) relationship(store *Store, e *Entry) (rel Relationship) {
	rel.Product.Group = formatID(e.ID)
	if product := p.ParentProduct(store, e); product != nil {
		rel.Product.ID = formatID(product.ID)
		rel.Product.Group = rel.Product.ID
	}
	for _, r := range p.items(store, e) {
		rel.Item = append(rel.Item, Relative{ID: formatID(r.Child), Sequence: finite(r.Sequence)})
	}
	for _, r := range e.children {
		switch {
		case p.Live(store, r.Child) == nil:
		case r.IsVariant():
			rel.Variant = append(rel.Variant, Relative{ID: formatID(r.Child), Sequence: finite(r.Sequence)})
		case r.IsComponent():
			rel.Component = append(rel.Component, Relative{formatID(r.Child), finite(r.Sequence), finite(r.Quantity)})
		}
	}
	for _, r := range e.parents {
		if r.IsComponent() && p.Live(store, r.Parent) != nil {
			rel.Container = append(rel.Container, Relative{formatID(r.Parent), finite(r.Sequence), finite(r.Quantity)})
		}
	}
	return rel
}

func (p *Products) associations(store *Store, e *Entry) (list []Association) {
	for _, r := range e.associations {
		if store.uses(r.Store) && p.Live(store, r.To) != nil {
			list = append(list, Association{formatID(r.To), r.Type, json.Number(r.Rank)})
		}
	}
	return list
}
