package transforms

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Filter is a contract's catalog filter. It decides whether the contract allows an entry, using the entry's Entitlement.
type Filter struct {
	FilterRow
	// Included and Excluded list the entry ids that the filter's product sets include and exclude. No entry is in both.
	Included   IDList           `json:"included,omitempty"`
	Excluded   IDList           `json:"excluded,omitempty"`
	Categories []FilterCategory `json:"categories,omitempty"`
	// CategoriesQuery is Categories written as an engine query on product documents. A shop can add it to its own searches.
	CategoriesQuery Query `json:"query,omitempty"`
}

// FilterCategory is a row of CFCATGROUP.
type FilterCategory struct {
	ID       int64 `json:"id,string"`
	Category int64 `json:"category,string"` // 0 means the whole catalog
	Includes bool  `json:"includes"`
	// Nearer lists the categories below this one that have their own FilterCategory with Includes set.
	// If the path to an entry passes through such a category, that category's row applies instead of this row.
	Nearer IDList `json:"nearer,omitempty"`
	// Around lists Entitlement keys.
	// An entry with one of these keys can be reached from this category without passing through a category in Nearer.
	Around []string `json:"around,omitempty"`
	// Links is a sorted list of Entitlement keys: one for each parent-child link between this category and those in Nearer.
	Links  []string         `json:"links,omitempty"`
	Any    bool             `json:"any,omitempty"` // one of Groups must be met, rather than all
	Groups []ConditionGroup `json:"groups,omitempty"`
}

// ConditionGroup is a row of CFCONDGRP.
type ConditionGroup struct {
	Any        bool        `json:"any,omitempty"`
	Conditions []Condition `json:"conditions"`
}

// Condition tests whether an entry's Entitlement has a key of the kind Kind whose value is one of Values.
type Condition struct {
	Kind     KeyKind  `json:"kind"`
	Values   []string `json:"values,omitempty"`
	Contains bool     `json:"contains,omitempty"` // a key also matches if it merely contains one of Values
	Negated  bool     `json:"negated,omitempty"`
	// Attribute is an attribute's id, if the condition compares the attribute's values with a text or a number.
	// Values then lists the ids of the attribute values that match. That list may be outdated, so Matches has patterns
	// that make the same comparison on the texts in the entry's Entitlement keys.
	Attribute int64      `json:"attribute,string,omitempty"`
	Matches   []KeyMatch `json:"matches,omitempty"`
}

// IDList is a sorted list of ids. In JSON, each id is a string.
type IDList []int64

// Has reports whether id is in the list.
func (l IDList) Has(id int64) bool {
	_, found := slices.BinarySearch(l, id)
	return found
}

// MarshalJSON and UnmarshalJSON are written by hand to avoid allocating a string for each id. A list may have a million ids.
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

// Under returns an Entitlement key for each category. An entry has the key if it is in that category or in a descendant.
func (f *Filter) Under(categories ...int64) []string {
	return mapSlice(categories, func(id int64) string { return keyUnder.ofCategory(f.Catalog, id) })
}

// A keyTest is a Condition converted to tests on an entry's Entitlement keys. It ignores Condition.Negated.
type keyTest struct {
	keys    []string   // an entry passes if it has any of these keys
	matches []KeyMatch // an entry also passes if one of these patterns matches one of its keys
	// `listed` has the keys of the attribute values that matched when the contract's document was built. An entry also passes
	// with any of these keys. They may be outdated, so they are ignored if the entry has the key in `complete`.
	listed   []string
	complete string // a key that marks entries whose keys include the text of each value they have for the attribute
}

// The test method converts the condition to a keyTest. If a match would allow a product, the test also looks at the attribute
// values of the product's items. If a match would exclude the product, the test ignores the items, because one excluded item
// must not hide the whole product.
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

// Allows reports whether the filter, which may be nil, allows an entry. Judge also explains why.
func (f *Filter) Allows(e *Entitlement) bool { return f == nil || f.decide(e).allowed }

// Judge applies the filter, which may be nil, to an entry, and explains the result.
// The explanation names a category by calling categoryName, or by its id if categoryName returns "".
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

// A decision says whether a filter allows an entry, and why. If a product set decided, the field `listed` is the id found in
// that set. If a category rule decided, the field `row` is that rule. If both are nil, the entry is allowed by default.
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

// The applies method reports whether a filter row applies to the entry. The row applies if a path leads from its category to
// the entry without passing through a category in row.Nearer. Usually the entry then has one of the keys in row.Around.
// But row.Around lacks categories that are newer than the contract's document, so e.branchesOff looks for paths through them.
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
