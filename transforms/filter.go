package transforms

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Filter is a catalog filter. It decides from an entry's Entitlement whether a contract allows the entry.
type Filter struct {
	FilterRow
	// Included and Excluded are the entries of the filter's product sets. No entry is in both.
	Included   IDList           `json:"included,omitempty"`
	Excluded   IDList           `json:"excluded,omitempty"`
	Categories []FilterCategory `json:"categories,omitempty"`
	// CategoriesQuery is Categories as a condition on product documents, for a shop's own searches.
	CategoriesQuery Query `json:"query,omitempty"`
}

// FilterCategory is a row of CFCATGROUP.
type FilterCategory struct {
	ID       int64 `json:"id,string"`
	Category int64 `json:"category,string"` // 0 means the whole catalog
	Includes bool  `json:"includes"`
	// Nearer lists the descendant categories that the filter includes. Their rows override this row on paths through them.
	Nearer IDList `json:"nearer,omitempty"`
	// Around has the Entitlement keys of the entries below this category by a path that avoids Nearer.
	Around []string `json:"around,omitempty"`
	// Links has the sorted keys of the parent-child links from this category down to Nearer.
	Links  []string         `json:"links,omitempty"`
	Any    bool             `json:"any,omitempty"` // one of Groups must be met, rather than all
	Groups []ConditionGroup `json:"groups,omitempty"`
}

// ConditionGroup is a row of CFCONDGRP.
type ConditionGroup struct {
	Any        bool        `json:"any,omitempty"`
	Conditions []Condition `json:"conditions"`
}

// Condition asks whether an entry has a key of Kind with one of Values.
type Condition struct {
	Kind     KeyKind  `json:"kind"`
	Values   []string `json:"values,omitempty"`
	Contains bool     `json:"contains,omitempty"` // a substring matches too
	Negated  bool     `json:"negated,omitempty"`
	// Attribute is set if the condition compares by text or number. Matches then tests the entry's own keys, as Values may be old.
	Attribute int64      `json:"attribute,string,omitempty"`
	Matches   []KeyMatch `json:"matches,omitempty"`
}

// IDList is a sorted list of ids, which are strings in JSON.
type IDList []int64

// Has reports whether id is in the list.
func (l IDList) Has(id int64) bool {
	_, found := slices.BinarySearch(l, id)
	return found
}

// MarshalJSON and UnmarshalJSON avoid allocating a string for each id, since a list may have a million.
func (l IDList) MarshalJSON() ([]byte, error) {
	encoded := []byte{'['}
	for i, id := range l {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = append(strconv.AppendInt(append(encoded, '"'), id, 10), '"')
	}
	return append(encoded, ']'), nil
}

func (l *IDList) UnmarshalJSON(encoded []byte) error {
	*l = make(IDList, 0, bytes.Count(encoded, []byte(","))+1)
	isPunctuation := func(r rune) bool { return strings.ContainsRune("[],\" \t\r\n", r) }
	for text := range bytes.FieldsFuncSeq(bytes.TrimPrefix(encoded, []byte("null")), isPunctuation) {
		id, err := strconv.ParseInt(string(text), 10, 64)
		if err != nil {
			return err
		}
		*l = append(*l, id)
	}
	return nil
}

// Under lists the Entitlement keys of the entries in or below the categories.
func (f *Filter) Under(categories ...int64) []string {
	return mapSlice(categories, func(id int64) string { return keyUnder.ofCategory(f.Catalog, id) })
}

// keyTest is a condition, without its negation, as a test of an entry's Entitlement keys.
type keyTest struct {
	keys     []string   // any of these keys passes
	matches  []KeyMatch // any key that these match passes
	listed   []string   // these possibly outdated keys pass, unless the entry has the key complete
	complete string     // this key means that the entry's keys have all its texts
}

// test converts the condition to a keyTest. A product is tested with its items' values only if that can allow the product, so
// that excluding one item does not exclude its product.
func (c Condition) test(ofIncludingRow bool) keyTest {
	keepsInRange := ofIncludingRow != c.Negated
	switch {
	case c.Contains:
		return keyTest{matches: mapSlice(c.Values, func(part string) KeyMatch { return KeyMatch{Key: c.Kind.of(""), Containing: part} })}
	case c.Kind != keyValue || !keepsInRange:
		return keyTest{keys: c.Kind.ofEach(c.Values), matches: c.Matches}
	case c.Attribute == 0:
		return keyTest{keys: append(keyValue.ofEach(c.Values), keyItemValue.ofEach(c.Values)...)}
	}
	return keyTest{keyItemValue.ofEach(c.Values), c.Matches, keyValue.ofEach(c.Values), keyCompared.of(formatID(c.Attribute))}
}

// Verdict says whether a contract allows an entry, and why.
type Verdict struct {
	Allowed bool   `json:"allowed"`
	Why     string `json:"why"`
}

// Allows is Judge without the explanation.
func (f *Filter) Allows(e *Entitlement) bool { return f == nil || f.decide(e).allowed }

// Judge applies the filter, which may be nil, to an entry, and explains the result. A category with no name is given by id.
func (f *Filter) Judge(e *Entitlement, categoryName func(id int64) string) Verdict {
	if f == nil {
		return Verdict{true, "the contract has no catalog filter"}
	}
	d, name := f.decide(e), fmt.Sprintf("the filter %d %q", f.ID, f.Identifier)
	verb := map[bool]string{true: "includes", false: "excludes"}
	switch {
	case d.listed == nil && d.row == nil:
		return Verdict{true, "no row of " + name + " applies to it, so it is included"}
	case d.listed != nil && *d.listed == e.Entry:
		return Verdict{d.allowed, fmt.Sprintf("a product set of %s %s it (CFPRODUCTSET)", name, verb[d.allowed])}
	case d.listed != nil:
		return Verdict{d.allowed, fmt.Sprintf("a product set of %s %s its product %d (CFPRODUCTSET)", name, verb[d.allowed], e.Product)}
	}
	what := "the whole catalog"
	if d.row.Category != 0 {
		what = "the category " + formatID(d.row.Category)
		if title := categoryName(d.row.Category); title != "" {
			what = "the category “" + title + "”"
		}
	}
	switch {
	case len(d.row.Groups) == 0:
	case d.row.Includes == d.allowed:
		what = "the entries of " + what + " that meet its conditions, as this one does"
	default:
		what = "only the entries of " + what + " that meet its conditions, and this one does not"
	}
	return Verdict{d.allowed, fmt.Sprintf("%s %s %s (CFCATGROUP %d)", name, verb[d.row.Includes], what, d.row.ID)}
}

// A decision's cause is an entry listed in a product set, a category row, or neither.
type decision struct {
	allowed bool
	listed  *int64
	row     *FilterCategory
}

func (f *Filter) decide(e *Entitlement) decision {
	for _, id := range []*int64{&e.Entry, &e.Product} {
		if *id != 0 && (f.Excluded.Has(*id) || f.Included.Has(*id)) {
			return decision{allowed: !f.Excluded.Has(*id), listed: id}
		}
	}
	for _, ofWholeCatalog := range []bool{false, true} {
		var including *FilterCategory
		for i := range f.Categories {
			switch row := &f.Categories[i]; {
			case (row.Category == 0) != ofWholeCatalog || !f.applies(row, e):
			case row.isMetBy(e) != row.Includes:
				return decision{row: row}
			case row.Includes && including == nil:
				including = row
			}
		}
		if including != nil {
			return decision{allowed: true, row: including}
		}
	}
	return decision{allowed: true}
}

// applies reports whether row governs the entry, which needs a path from row's category that avoids row.Nearer. Around answers
// that, except for categories created after the contract's document; the last line covers those.
func (f *Filter) applies(row *FilterCategory, e *Entitlement) bool {
	return row.Category == 0 || slices.ContainsFunc(row.Around, e.has) ||
		e.has(keyUnder.ofCategory(f.Catalog, row.Category)) && (!slices.ContainsFunc(f.Under(row.Nearer...), e.has) || e.branchesOff(row.Links))
}

func (row *FilterCategory) isMetBy(e *Entitlement) bool {
	return len(row.Groups) == 0 || anyOrAll(row.Any, row.Groups, func(group ConditionGroup) bool {
		return anyOrAll(group.Any, group.Conditions, func(c Condition) bool { return c.finds(e, row.Includes) != c.Negated })
	})
}

func anyOrAll[T any](oneIsEnough bool, list []T, isMet func(T) bool) bool {
	if oneIsEnough {
		return slices.ContainsFunc(list, isMet)
	}
	return !slices.ContainsFunc(list, func(member T) bool { return !isMet(member) })
}

func (c Condition) finds(e *Entitlement, ofIncludingRow bool) bool {
	t := c.test(ofIncludingRow)
	return slices.ContainsFunc(t.keys, e.has) || slices.ContainsFunc(t.matches, func(m KeyMatch) bool { return m.finds(e.Keys) }) ||
		!e.has(t.complete) && slices.ContainsFunc(t.listed, e.has)
}
