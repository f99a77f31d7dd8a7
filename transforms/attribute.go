package transforms

import (
	"slices"
	"strings"
)

// MaxAssignedValues limits how many assigned values an attribute's document lists. An assigned value is set on one entry
// rather than predefined, so an attribute can have as many of them as there are entries.
const MaxAssignedValues = 10_000

// AttributeRows is what attribute documents are built from.
type AttributeRows struct {
	DictionaryRows
	ValueCounts         []ValueCountRow
	SearchFields        []SearchFieldRow // sorted by ATTRDICTSRCHCNF_ID
	Units               []UnitRow
	BuiltIns            []BuiltInRow // sorted by FACET_ID
	BuiltInDescriptions []AttributeDescriptionRow
}

// ValueCountRow counts an attribute's values in one store. The counts are not capped at MaxAssignedValues.
type ValueCountRow struct{ Attribute, Store, Total, Assigned int64 }

// SearchFieldRow is an attribute's field name in Commerce's search rules.
type SearchFieldRow struct {
	Attribute, MasterCatalog int64
	Name                     string
}

// UnitRow names a unit of measure.
type UnitRow struct {
	Translation[string]
	Name string
}

// BuiltInRow is a facet on something that is not an attribute, such as the brand.
type BuiltInRow struct {
	FacetRow
	Scope string // the id of the facet's master catalog, or "0" for all catalogs
	Field string
}

// AttributeDocument describes an attribute or a built-in facet in one store and language.
type AttributeDocument struct {
	ID struct {
		ID
		Attribute string `json:"attribute"`
	} `json:"id"`
	Identifier struct {
		Identifier
		Attribute Text   `json:"attribute,omitzero"`
		Key       string `json:"key,omitempty"`
	} `json:"identifier"`
	Workspace   string   `json:"workspace_name"`
	Name        Text     `json:"name,omitzero"`
	Description Text     `json:"description,omitzero"`
	Group       string   `json:"group,omitempty"`
	Unit        Unit     `json:"unit,omitzero"`
	Sequence    *float64 `json:"sequence,omitempty"`
	AttributeFlags
	Facet      AttributeFacet   `json:"facet,omitzero"`
	Values     []AttributeValue `json:"values,omitempty"`
	ValueCount *int64           `json:"value_count,omitempty"`
}

// AttributeFacet says how a storefront shows an attribute's facet.
type AttributeFacet struct {
	ID       string   `json:"id,omitempty"`
	Key      string   `json:"key,omitempty"`
	Group    string   `json:"group,omitempty"`
	Sequence *float64 `json:"sequence,omitempty"`
	Limit    *int64   `json:"limit,omitempty"`
	Order    *int64   `json:"order,omitempty"`
	Zero     *bool    `json:"zero,omitempty"`
	Multiple *bool    `json:"multiple,omitempty"`
	Search   *bool    `json:"search,omitempty"`
}

// AttributeValue is one of the values that an attribute can have.
type AttributeValue struct {
	ID         string   `json:"id"`
	Identifier string   `json:"identifier,omitempty"`
	Sequence   *float64 `json:"sequence,omitempty"`
	Value      struct {
		Text
		Image1 string `json:"image1,omitempty"`
		Image2 string `json:"image2,omitempty"`
	} `json:"value,omitzero"`
	Unit Unit `json:"unit,omitzero"`
}

// Unit is a unit of measure.
type Unit struct {
	Identifier string `json:"identifier,omitempty"`
	Name       Text   `json:"name,omitzero"`
}

// Attributes builds attribute documents.
type Attributes struct {
	dictionary
	valuesOf            map[int64][]ValueRow
	valueCounts         map[int64][]ValueCountRow
	searchFields        map[int64][]SearchFieldRow
	units               translations[string, UnitRow]
	builtIns            map[int64][]BuiltInRow
	builtInDescriptions translations[int64, AttributeDescriptionRow]
}

// NewAttributes indexes the rows.
func NewAttributes(rows *AttributeRows) *Attributes {
	return &Attributes{
		dictionary:          newDictionary(rows.DictionaryRows),
		valuesOf:            groupBy(rows.Values, func(r ValueRow) int64 { return r.Attribute }),
		valueCounts:         groupBy(rows.ValueCounts, func(r ValueCountRow) int64 { return r.Attribute }),
		searchFields:        groupBy(rows.SearchFields, func(r SearchFieldRow) int64 { return r.Attribute }),
		units:               translate(rows.Units),
		builtIns:            groupBy(rows.BuiltIns, func(r BuiltInRow) int64 { return r.Attribute }),
		builtInDescriptions: translate(rows.BuiltInDescriptions),
	}
}

// Document builds the document of the attribute with this id, or failing that the built-in facet. It is nil if neither exists.
func (a *Attributes) Document(v View, id int64) *AttributeDocument {
	if row := a.attribute(v.Store, id); row != nil {
		d := a.document(v, row, a.descriptions.in(v, id))
		d.Facet = attributeFacet(a.nearestFacet(v.Store, id), a.searchField(v.Store, id))
		d.Values, d.ValueCount = a.listedValues(v, id), new(a.valueCount(v.Store, id))
		return d
	}
	if builtIn := a.builtIn(v.Store, id); builtIn != nil {
		yes, no := new(true), new(false)
		row := &AttributeRow{
			ID: id, Identifier: "facet" + formatID(id), Sequence: new(0.0),
			AttributeFlags: AttributeFlags{Displayable: yes, Searchable: yes, Facetable: yes, Swatchable: no, Ribbon: no},
		}
		d := a.document(v, row, a.builtInDescriptions.in(v, builtIn.ID))
		d.Facet = attributeFacet(&builtIn.FacetRow, builtIn.Field)
		return d
	}
	return nil
}

func (a *Attributes) document(v View, row *AttributeRow, description AttributeDescriptionRow) *AttributeDocument {
	d := &AttributeDocument{
		Workspace:      baseWorkspace,
		Name:           sortable(description.Name),
		Description:    exact(description.Description),
		Group:          description.Group,
		Unit:           a.unit(v, description.Unit),
		Sequence:       finite(row.Sequence),
		AttributeFlags: row.AttributeFlags,
	}
	d.ID.ID, d.ID.Attribute = v.id, formatID(row.ID)
	d.Identifier.Identifier = v.identifier("attribute")
	d.Identifier.Attribute, d.Identifier.Key = sortable(row.Identifier), attributeKey(row.Identifier)
	return d
}

func (a *Attributes) builtIn(store *Store, id int64) *BuiltInRow {
	scopes := append(FormatIDs(store.MasterCatalogs()), "0")
	return nearest(store.Path, a.builtIns[id], func(r *BuiltInRow, store int64) bool {
		return r.Store == store && slices.Contains(scopes, r.Scope)
	})
}

// searchField returns the attribute's field name in Commerce's search rules. "_ntk_cs" means untokenized and case-sensitive.
func (a *Attributes) searchField(store *Store, id int64) string {
	for _, field := range a.searchFields[id] {
		if catalog, _ := store.Catalog(field.MasterCatalog); catalog.Master {
			return strings.ToLower(field.Name) + "_ntk_cs"
		}
	}
	return ""
}

func attributeFacet(row *FacetRow, key string) AttributeFacet {
	if row == nil {
		return AttributeFacet{Key: key}
	}
	return AttributeFacet{
		ID: formatID(row.ID), Key: key, Group: formatOptionalID(row.Group), Sequence: finite(row.Sequence),
		Limit: &row.Limit, Order: &row.Order, Zero: &row.Zero, Multiple: &row.Multiple, Search: &row.Search,
	}
}

func (a *Attributes) valueCount(store *Store, attribute int64) (count int64) {
	for _, row := range a.valueCounts[attribute] {
		if store.uses(row.Store) {
			count += row.Total
		}
	}
	return count
}

func (a *Attributes) listedValues(v View, attribute int64) []AttributeValue {
	var values []value
	for _, row := range a.valuesOf[attribute] {
		if value, ok := a.value(v, row.ID); ok {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, compareValues)
	assigned := 0
	values = slices.DeleteFunc(values, func(value value) bool {
		if !value.Allowed {
			assigned++
		}
		return !value.Allowed && assigned > MaxAssignedValues
	})
	return mapSlice(values, func(value value) (l AttributeValue) {
		l.ID, l.Identifier, l.Sequence = formatID(value.ID), value.Identifier, finite(value.Sequence)
		l.Value.Text, l.Value.Image1, l.Value.Image2 = sortable(value.text()), value.Image1, value.Image2
		l.Unit = a.unit(v, value.Unit)
		return l
	})
}

func (a *Attributes) unit(v View, identifier string) Unit {
	return Unit{identifier, exact(a.units.in(v, identifier).Name)}
}
