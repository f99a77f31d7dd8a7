package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// notBuiltIn matches the search fields of dictionary attributes and of prices.
var notBuiltIn = regexp.MustCompile(`(?s)^(ad|price.)`)

func (v *view) attributeDocuments() map[string]object {
	documents := map[string]object{}
	for _, search := range v.tables["srchattr"] {
		if document := v.builtInFacet(search); document != nil {
			documents[search["srchattr_id"]] = document
		}
	}
	for _, attribute := range v.tables["attr"].filter(v.onPath) {
		id := attribute["attr_id"]
		text := v.described("attrdesc", "attr_id", id)
		documents[id] = v.attributeDocument(attribute, text, v.facetOf(id), v.searchField(id), v.values(v.where("attrval", "attr_id", id)))
	}
	return documents
}

// builtInFacet describes a search attribute as if the dictionary had it, or returns nil.
func (v *view) builtInFacet(search row) object {
	id := search["srchattr_id"]
	property := v.where("srchattrprop", "srchattr_id", id).with("propertyname", "facet").first()
	inScope := search["indexscope"] == "0" || slices.Contains(v.masterCatalogs(), search["indexscope"])
	facets := v.where("facet", "srchattr_id", id).filter(func(r row) bool { return !r.has("attr_id") }).by("facet_id")
	facet := slices.Concat(v.nearest(facets), facets.with("storeent_id", "0")).first()
	if facet == nil || !inScope || !property.has("propertyvalue") || notBuiltIn.MatchString(property["propertyvalue"]) {
		return nil
	}
	attribute := row{
		"attr_id": id, "identifier": "facet" + id, "sequence": "0",
		"displayable": "1", "searchable": "1", "facetable": "1", "swatchable": "0", "storedisplay": "0",
	}
	return v.attributeDocument(attribute, v.described("facetdesc", "facet_id", facet["facet_id"]), facet, property["propertyvalue"], nil)
}

func (v *view) attributeDocument(attribute, text, facet row, searchField string, values rows) object {
	return v.document("attribute",
		object{"attribute": attribute["attr_id"]},
		object{"attribute": exact(attribute["identifier"]), "key": facetKey(attribute["identifier"])},
		object{
			"name":           exact(text["name"]),
			"description":    object{"raw": text["description"]},
			"group":          text["groupname"],
			"unit":           v.unit(text["qtyunit_id"]),
			"sequence":       attribute.number("sequence"),
			"displayable":    attribute.flag("displayable"),
			"searchable":     attribute.flag("searchable"),
			"facetable":      attribute.flag("facetable"),
			"comparable":     attribute.flag("comparable"),
			"merchandisable": attribute.flag("merchandisable"),
			"swatchable":     attribute.flag("swatchable"),
			"ribbon":         attribute.flag("storedisplay"),
			"facet": object{
				"key":      searchField,
				"limit":    facet.number("max_display"),
				"zero":     facet.flag("zero_display"),
				"multiple": facet.flag("selection"),
				"order":    facet.number("sort_order"),
				"search":   facet.flag("keyword_search"),
				"sequence": facet.number("sequence"),
				"group":    facet["group_id"],
			},
			"values": values.each(func(value row) object {
				return object{
					"id":         value["attrval_id"],
					"identifier": value["identifier"],
					"sequence":   value.number("sequence"),
					"unit":       v.unit(value["qtyunit_id"]),
					"value":      object{"raw": value["raw"], "normalized": value["raw"], "image1": value["image1"], "image2": value["image2"]},
				}
			}),
		})
}

func (v *view) facetOf(attribute string) row {
	return v.nearest(v.where("facet", "attr_id", attribute).by("facet_id")).first()
}

func (v *view) searchField(attribute string) string {
	fields := v.where("attrdictsrchconf", "attr_id", attribute).with("mastercatalog_id", v.masterCatalogs()...)
	if len(fields) == 0 {
		return ""
	}
	return strings.ToLower(fields.by("attrdictsrchcnf_id").first()["srchfieldname"]) + "_ntk_cs"
}

func (v *view) unit(id string) object {
	return object{"identifier": id, "name": object{"raw": v.described("qtyunitdsc", "qtyunit_id", id)["description"]}}
}

// values joins ATTRVAL rows to their descriptions, and returns those that count, in order.
func (v *view) values(attrvals rows) rows {
	var values rows
	for _, value := range attrvals.filter(v.onPath).distinct("attrval_id") {
		text := v.described("attrvaldesc", "attrval_id", value["attrval_id"])
		raw := cmp.Or(text["stringvalue"], text["integervalue"])
		if number, ok := text.decimal("floatvalue"); ok && raw == "" {
			raw = number.String()
		}
		values = append(values, row{
			"attrval_id": value["attrval_id"], "identifier": value["identifier"], "raw": raw,
			"sequence": text["sequence"], "qtyunit_id": text["qtyunit_id"], "image1": text["image1"], "image2": text["image2"],
		})
	}
	return values.by("sequence", "attrval_id")
}
