package transforms

import (
	"cmp"
	"slices"
)

// everyCategory is the category id in a FACETCATGRP row that sets a default for all categories.
const everyCategory = 0

// FacetUseRow says that an undeleted entry in a category uses an attribute. Owner is the entry's store, if it has one.
type FacetUseRow struct {
	Catalog, Category, Attribute int64
	Owner                        *int64
}

// FacetOverrideRow is a row of FACETCATGRP.
type FacetOverrideRow struct {
	Facet, Category, Store int64
	FacetOverride
}

// FacetOverride is a category's own sequence and visibility for a facet.
type FacetOverride struct {
	Sequence    *float64 `json:"sequence,omitempty"`
	Displayable bool     `json:"displayable"`
}

// The overrides method picks each facet's FACETCATGRP row. A row for this category beats a row for all categories.
// If several stores have such a row, the store that comes first in store.Path wins.
func (c *Categories) overrides(store *Store, category int64) map[string]FacetOverride {
	overrides := map[string]FacetOverride{}
	for _, of := range [...]int64{everyCategory, category} {
		for _, owner := range slices.Backward(store.Path) {
			for _, row := range c.facetOverrides[of] {
				if row.Store == owner {
					overrides[formatID(row.Facet)] = row.FacetOverride
				}
			}
		}
	}
	return overrides
}

// CategoryFacet is a facet that a category's page offers.
type CategoryFacet struct {
	ID          string         `json:"id"`
	Key         string         `json:"key,omitempty"`
	Group       string         `json:"group,omitempty"`
	Sequence    *float64       `json:"sequence,omitempty"`
	Search      bool           `json:"search"`
	Displayable bool           `json:"displayable"`
	Attribute   FacetAttribute `json:"attribute"`
	Display     FacetDisplay   `json:"display"`
}

// FacetAttribute is the attribute behind a facet.
type FacetAttribute struct {
	ID          string `json:"id"`
	Identifier  string `json:"identifier,omitempty"`
	Name        string `json:"name,omitempty"`
	Usage       string `json:"usage,omitempty"`
	Displayable *bool  `json:"displayable,omitempty"`
	Swatchable  *bool  `json:"swatchable,omitempty"`
	Ribbon      *bool  `json:"ribbon,omitempty"`
}

// FacetDisplay says how a facet's values are listed.
type FacetDisplay struct {
	Limit    int64 `json:"limit"`
	Order    int64 `json:"order"`
	Zero     bool  `json:"zero"`
	Multiple bool  `json:"multiple"`
}

func (c *Categories) facets(v View, category inCatalog, overrides map[string]FacetOverride) map[string]CategoryFacet {
	facets := map[string]CategoryFacet{}
	var clashing []CategoryFacet
	for _, id := range c.attributesUsed(v.Store, category) {
		attribute, row := c.dictionary.attribute(v.Store, id), c.dictionary.nearestFacet(v.Store, id)
		if attribute == nil || row == nil {
			continue
		}
		facet := c.facet(v, attribute, row, overrides)
		if _, taken := facets[facet.Key]; taken {
			clashing = append(clashing, facet)
		} else {
			facets[facet.Key] = facet
		}
	}
	// If a facet's key is taken, add a suffix. This is done last, so that a suffixed key cannot displace another facet's own key.
	for _, facet := range clashing {
		for facets[facet.Key].ID != "" {
			facet.Key += "-" + facet.Attribute.ID
		}
		facets[facet.Key] = facet
	}
	return facets
}

func (c *Categories) attributesUsed(store *Store, category inCatalog) []int64 {
	var ids []int64
	for _, use := range c.facetUses[category] {
		if use.Owner == nil || store.uses(*use.Owner) {
			ids = append(ids, use.Attribute)
		}
	}
	return sortedSet(ids)
}

func (c *Categories) facet(v View, attribute *AttributeRow, row *FacetRow, overrides map[string]FacetOverride) CategoryFacet {
	sequence, displayable := row.Sequence, true
	if o, overridden := overrides[formatID(row.ID)]; overridden {
		sequence, displayable = cmp.Or(o.Sequence, sequence), o.Displayable
	}
	return CategoryFacet{
		ID:          formatID(row.ID),
		Key:         attributeKey(attribute.Identifier),
		Group:       formatOptionalID(row.Group),
		Sequence:    finite(sequence),
		Search:      row.Search,
		Displayable: displayable,
		Attribute: FacetAttribute{
			ID:          formatID(attribute.ID),
			Identifier:  attribute.Identifier,
			Name:        c.dictionary.descriptions.in(v, attribute.ID).Name,
			Usage:       formatOptionalID(attribute.Usage),
			Displayable: attribute.Displayable,
			Swatchable:  attribute.Swatchable,
			Ribbon:      attribute.Ribbon,
		},
		Display: row.FacetDisplay,
	}
}
