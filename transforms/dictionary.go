package transforms

import (
	"cmp"
	"strconv"
	"strings"
)

// DictionaryRows is the part of the attribute dictionary that a batch uses.
type DictionaryRows struct {
	Attributes        []AttributeRow
	Descriptions      []AttributeDescriptionRow
	Values            []ValueRow
	ValueDescriptions []ValueDescriptionRow
	Facets            []FacetRow // sorted by id
}

// AttributeRow is a row of ATTR.
type AttributeRow struct {
	ID, Store  int64
	Identifier string
	Usage      *int64
	Sequence   *float64
	AttributeFlags
}

// AttributeFlags says what an attribute may be used for.
type AttributeFlags struct {
	Displayable    *bool `json:"displayable,omitempty"`
	Searchable     *bool `json:"searchable,omitempty"`
	Facetable      *bool `json:"facetable,omitempty"`
	Comparable     *bool `json:"comparable,omitempty"`
	Merchandisable *bool `json:"merchandisable,omitempty"`
	Swatchable     *bool `json:"swatchable,omitempty"`
	Ribbon         *bool `json:"ribbon,omitempty"`
}

// AttributeDescriptionRow is the description of an attribute or a built-in facet, in one language.
type AttributeDescriptionRow struct {
	Translation[int64]
	Name, Description, Group, Unit string
}

// ValueRow is a row of ATTRVAL.
type ValueRow struct {
	ID, Attribute, Store int64
	Identifier           string
	Allowed              bool // true for a predefined choice, false for a value assigned to a single entry
}

// ValueDescriptionRow is a row of ATTRVALDESC.
type ValueDescriptionRow struct {
	Translation[int64]
	Scalar
	Sequence             *float64
	Unit, Image1, Image2 string
}

// Scalar has the alternative columns in which Commerce stores a value that is either a text or a number.
type Scalar struct {
	String  string
	Integer *int64
	Float   *float64
	Other   string // the column VALUE
}

// FacetRow is a row of FACET. For a built-in facet, such as brand, Attribute is a SRCHATTR_ID instead of an ATTR_ID.
type FacetRow struct {
	ID, Attribute, Store int64
	Group                *int64
	Sequence             *float64
	Search               bool
	FacetDisplay
}

type dictionary struct {
	attributes        map[int64]*AttributeRow
	descriptions      translations[int64, AttributeDescriptionRow]
	values            map[int64]*ValueRow
	valueDescriptions translations[int64, ValueDescriptionRow]
	facets            map[int64][]FacetRow
}

func newDictionary(rows DictionaryRows) dictionary {
	return dictionary{
		attributes:        indexBy(rows.Attributes, func(r AttributeRow) int64 { return r.ID }),
		descriptions:      translate(rows.Descriptions),
		values:            indexBy(rows.Values, func(r ValueRow) int64 { return r.ID }),
		valueDescriptions: translate(rows.ValueDescriptions),
		facets:            groupBy(rows.Facets, func(r FacetRow) int64 { return r.Attribute }),
	}
}

func (d dictionary) attribute(store *Store, id int64) *AttributeRow {
	if row := d.attributes[id]; row != nil && store.uses(row.Store) {
		return row
	}
	return nil
}

func (d dictionary) nearestFacet(store *Store, attribute int64) *FacetRow {
	return nearest(store.Path, d.facets[attribute], func(r *FacetRow, store int64) bool { return r.Store == store })
}

type value struct {
	*ValueRow
	ValueDescriptionRow
}

func (d dictionary) value(v View, id int64) (value, bool) {
	row := d.values[id]
	if row == nil || !v.Store.uses(row.Store) {
		return value{}, false
	}
	return value{row, d.valueDescriptions.in(v, id)}, true
}

func compareValues(a, b value) int {
	return cmp.Or(compareSequences(a.Sequence, b.Sequence), cmp.Compare(a.ID, b.ID))
}

func (v Scalar) text() string {
	if v.String != "" {
		return v.String
	}
	return cmp.Or(v.number(), v.Other)
}

// number formats the value as the shortest decimal with no exponent, or "" if it is not a number.
func (v Scalar) number() string {
	switch {
	case v.Integer != nil:
		return strconv.FormatInt(*v.Integer, 10)
	case finite(v.Float) != nil:
		return strconv.FormatFloat(*v.Float, 'f', -1, 64)
	}
	return ""
}

// attributeKey is the name by which a storefront asks for an attribute's facet.
func attributeKey(identifier string) string {
	return strings.ReplaceAll(strings.ToLower(identifier), " ", "")
}
