package transforms

import (
	"cmp"
	"slices"

	"github.com/goccy/go-json"
)

// These capacities are enough for most entries, and small enough to keep the working lists on the stack.
const (
	usualAssignments = 32
	usualValues      = 4
)

// AssignmentRow is a row of CATENTRYATTR. An entry's rows are sorted by sequence, and then by value.
type AssignmentRow struct {
	Entry, Attribute int64
	Value            int64 // 0 means that the attribute has no value
	Usage            string
}

// ProductAttribute is one attribute of an entry, with the values that the entry and its visible items have.
// If they have no value for it, the parent product's values are used.
type ProductAttribute struct {
	Identifier string         `json:"identifier,omitempty"`
	Name       string         `json:"name,omitempty"`
	Usage      string         `json:"usage,omitempty"`
	Value      []ProductValue `json:"value,omitempty"`
}

// ProductValue is one value of a ProductAttribute.
type ProductValue struct {
	ID         int64       `json:"id,string"`
	Identifier string      `json:"identifier,omitempty"`
	Raw        string      `json:"raw,omitempty"`
	Number     json.Number `json:"number,omitempty"`
}

// The attributes method merges the entries' attribute values. If no entry has a value for an attribute, it uses the values
// of `product`, which may be nil. The result `text` has the values of the searchable attributes.
func (p *Products) attributes(v View, entries []*Entry, product *Entry) (attributes map[int64]ProductAttribute, text []string) {
	type assigned struct {
		*AttributeRow
		*AssignmentRow
	}
	all := make([]assigned, 0, usualAssignments)
	for _, e := range entries {
		for i, row := range e.assignments {
			if attribute := p.dictionary.attribute(v.Store, row.Attribute); attribute != nil {
				all = append(all, assigned{attribute, &e.assignments[i]})
			}
		}
	}
	if product != nil {
		own := all
		for i, row := range product.assignments {
			hasOwn := slices.ContainsFunc(own, func(a assigned) bool { return a.ID == row.Attribute && p.isValue(v, a.Value) })
			if attribute := p.dictionary.attribute(v.Store, row.Attribute); attribute != nil && !hasOwn && p.isValue(v, row.Value) {
				all = append(all, assigned{attribute, &product.assignments[i]})
			}
		}
	}
	// The sort is stable, so that an attribute's Usage comes from the first entry that has the attribute.
	slices.SortStableFunc(all, func(a, b assigned) int {
		return cmp.Or(compareSequences(a.Sequence, b.Sequence), cmp.Compare(a.ID, b.ID))
	})

	attributes = map[int64]ProductAttribute{}
	ids := make([]int64, 0, usualAssignments)
	for len(all) > 0 {
		first := all[0]
		ids = ids[:0]
		for len(all) > 0 && all[0].ID == first.ID {
			ids = append(ids, all[0].Value)
			all = all[1:]
		}
		values := p.values(v, ids)
		attributes[first.ID] = ProductAttribute{
			Identifier: first.Identifier,
			Name:       p.dictionary.descriptions.in(v, first.ID).Name,
			Usage:      first.AssignmentRow.Usage,
			Value:      values,
		}
		for _, value := range values {
			if orZero(first.Searchable) && value.Raw != "" {
				text = append(text, value.Raw)
			}
		}
	}
	return attributes, text
}

func (p *Products) isValue(v View, id int64) bool {
	row := p.dictionary.values[id]
	return id != 0 && row != nil && v.Store.uses(row.Store)
}

func (p *Products) hasValueOf(v View, e *Entry, attribute int64) bool {
	return slices.ContainsFunc(e.assignments, func(own AssignmentRow) bool { return own.Attribute == attribute && p.isValue(v, own.Value) })
}

// values returns the attribute values with these ids, sorted by sequence and without duplicates. It modifies ids.
func (p *Products) values(v View, ids []int64) []ProductValue {
	values := make([]value, 0, usualValues)
	for _, id := range sortedSet(ids) {
		if value, ok := p.dictionary.value(v, id); ok && id != 0 {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, compareValues)
	return mapSlice(values, func(v value) ProductValue { return ProductValue{v.ID, v.Identifier, v.text(), json.Number(v.number())} })
}
