package transforms

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// AttributeDetails has display data that the field "attributes" lacks. An item's details are in its product's document.
type AttributeDetails struct {
	ID       string                  `json:"id"`
	Sequence *float64                `json:"sequence,omitempty"`
	Flags    string                  `json:"flags,omitempty"`  // the attribute's flags, such as "facetable searchable"
	Values   map[string]ValueDetails `json:"values,omitempty"` // keyed by id
}

// ValueDetails has the display data of one attribute value.
type ValueDetails struct {
	Sequence *float64 `json:"sequence,omitempty"`
	Image    string   `json:"image1,omitempty"`
	Unit     string   `json:"unit,omitempty"`
	UnitName string   `json:"unit_name,omitempty"`
	// Periods lists the start and end dates of the items that have this value. The value is shown only in those periods.
	// An empty list means always: the product itself has the value, or an item with no dates has it.
	Periods []Period `json:"periods,omitempty"`
}

// Period is an item's start and end dates.
type Period struct {
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
}

// periodsByValue returns the ValueDetails.Periods of each value id. `family` lists a product and then its items.
func periodsByValue(family []*Entry) map[int64][]Period {
	if !slices.ContainsFunc(family[1:], func(item *Entry) bool { return item.Start != nil || item.End != nil }) {
		return nil
	}
	periods, always := map[int64][]Period{}, map[int64]bool{}
	for i, e := range family {
		period := Period{formatTime(e.Start), formatTime(e.End)}
		for _, row := range e.assignments {
			always[row.Value] = always[row.Value] || i == 0 || period == Period{}
			periods[row.Value] = append(periods[row.Value], period)
		}
	}
	for value := range periods {
		periods[value] = slices.Compact(periods[value])
		if always[value] {
			delete(periods, value)
		}
	}
	return periods
}

func (p *Products) attributeDetails(v View, family []*Entry, attributes map[int64]ProductAttribute) (list []AttributeDetails) {
	rows, periods := p.dictionary.attributes, periodsByValue(family)
	inOrder := func(a, b int64) int {
		return cmp.Or(compareSequences(rows[a].Sequence, rows[b].Sequence), cmp.Compare(a, b))
	}
	for _, id := range slices.SortedFunc(maps.Keys(attributes), inOrder) {
		row := rows[id]
		if row.Displayable != nil && !*row.Displayable {
			continue
		}
		details := AttributeDetails{ID: formatID(id), Sequence: finite(row.Sequence), Flags: row.flagNames(), Values: map[string]ValueDetails{}}
		for _, assigned := range attributes[id].Value {
			value := p.dictionary.valueDescriptions.in(v, assigned.ID)
			more := ValueDetails{finite(value.Sequence), value.Image1, value.Unit, p.units.in(v, value.Unit).Name, periods[assigned.ID]}
			if more.Sequence != nil || more.Image+more.Unit+more.UnitName != "" || more.Periods != nil {
				details.Values[formatID(assigned.ID)] = more
			}
		}
		list = append(list, details)
	}
	return list
}

func (f AttributeFlags) flagNames() string {
	var names []string
	for i, flag := range [...]*bool{f.Comparable, f.Facetable, f.Ribbon, f.Searchable, f.Swatchable} {
		if orZero(flag) {
			names = append(names, [...]string{"comparable", "facetable", "ribbon", "searchable", "swatchable"}[i])
		}
	}
	return strings.Join(names, " ")
}
