package model

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// notBuiltIn matches the names of search fields that are not built-in facets: those of dictionary attributes ("ad...") and prices.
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
		values, assigned := v.values(v.where("attrval", "attr_id", id)), 0
		listed := values.filter(func(value row) bool {
			if value["valusage"] == "1" || value["valusage"] == "2" {
				return true
			}
			assigned++
			return assigned <= 10_000
		})
		documents[id] = v.attributeDocument(attribute, text, v.facetOf(id), v.searchField(id), listed)
		documents[id]["value_count"] = json.Number(strconv.Itoa(len(values)))
	}
	return documents
}

// builtInFacet returns the attribute document for a built-in facet, such as the brand. Such a facet is a SRCHATTR row that is
// not in the attribute dictionary. The result is nil if the row is not a built-in facet of this store.
func (v *view) builtInFacet(search row) object {
	id := search["srchattr_id"]
	property := v.where("srchattrprop", "srchattr_id", id).with("propertyname", "facet").first()
	inScope := search["indexscope"] == "0" || slices.Contains(v.masterCatalogs(), search["indexscope"])
	facets := v.where("facet", "srchattr_id", id).filter(func(r row) bool { return !r.has("attr_id") }).by("facet_id")
	facet := v.nearest(facets).first()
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
			"displayable":    attribute["displayable"] != "0",
			"searchable":     attribute.flag("searchable"),
			"facetable":      attribute.flag("facetable"),
			"comparable":     attribute.flag("comparable"),
			"merchandisable": attribute.flag("merchandisable"),
			"swatchable":     attribute.flag("swatchable"),
			"ribbon":         attribute.flag("storedisplay"),
			"facet": object{
				"id":       facet["facet_id"],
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

// The values method joins ATTRVAL rows to their descriptions. It returns those that this store can use, in display order.
func (v *view) values(attrvals rows) rows {
	var values rows
	for _, value := range attrvals.filter(v.onPath).distinct("attrval_id") {
		text := v.described("attrvaldesc", "attrval_id", value["attrval_id"])
		number := text["integervalue"]
		if fraction, ok := text.decimal("floatvalue"); ok && number == "" {
			number = fraction.String()
		}
		values = append(values, row{
			"attrval_id": value["attrval_id"], "identifier": value["identifier"], "valusage": value["valusage"],
			"raw": cmp.Or(text["stringvalue"], number, text["value"]), "number": number,
			"sequence": text["sequence"], "qtyunit_id": text["qtyunit_id"], "image1": text["image1"], "image2": text["image2"],
		})
	}
	return values.by("sequence", "attrval_id")
}
