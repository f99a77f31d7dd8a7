package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func (t *tree) standsForFamily(entry string) bool {
	product := t.parentProduct(entry)
	return product == entry || len(t.ownPlacements(product)) == 0
}

// The listing method returns the "listing" field of a displayable entry. It returns nil if another entry represents the
// family in search results. Pass the "attributes" field of the entry's document as attributes.
func (t *tree) listing(entry string, attributes object) object {
	if !t.standsForFamily(entry) {
		return nil
	}
	items := t.withShownItems(entry)[1:]
	var listed []any
	for _, item := range items {
		row, centres := t.get("catentry", item), centresOf(t.ownStock(item))
		listed = append(listed, object{
			"id": object{"catentry": item}, "part_number": set(t.partNumbers(item)), "start": row.start("startdate"), "end": row.end("enddate"),
			"categories": t.categoriesAbove(entry, item), "facets": t.facetValues(item, entry),
			"prices": t.listedPrices(func(v *view) amounts { return v.ownOffer(item) }, entry), "entitlement": t.entitlement(item, false),
			"stocked_at": centres, "in_stock": unless(len(centres) == 0, true),
		})
	}
	if centres := t.stockedAt(entry); len(items) == 0 {
		listed = append(listed, object{
			"id": object{"catentry": entry}, "categories": t.categoriesAbove(entry), "facets": t.facetValues(entry, t.parentProduct(entry)),
			"prices": t.listedPrices(func(v *view) amounts { return v.offerPrice(entry) }, ""), "entitlement": t.entitlement(entry, true),
			"stocked_at": centres, "in_stock": unless(len(centres) == 0, true),
		})
	}

	numbers := t.partNumbers(entry)
	for _, variant := range t.children(entry).with("catreltype_id", "PRODUCT_VARIANT").column(child) {
		numbers = append(numbers, t.partNumbers(variant)...)
	}
	var facets []string
	for id := range attributes {
		if t.facetOf(id) != nil {
			facets = append(facets, id)
		}
	}
	return object{
		"own_prices": t.ownPrices(entry),
		"has_items":  len(items) > 0, "items": listed, "facets": set(facets), "part_number": set(numbers), "text": t.listingText(entry, attributes),
	}
}

// ownPrices returns the "own_prices" field: a product's prices without those of its items. It is nil if there are no items.
func (v *view) ownPrices(entry string) any {
	return unless(len(v.withShownItems(entry)) == 1, v.byGroup(func(v *view) amounts { return v.ownOffer(entry) }))
}

func (v *view) listedPrices(own func(*view) amounts, product string) object {
	prices := v.byGroup(func(v *view) amounts { return firstOf(own(v), v.ownOffer(product)) })
	for group, row := range v.byGroup(func(v *view) amounts { return firstOf(v.ownOffer(product), own(v)) }) {
		prices[group+"_row"] = row
	}
	return prices
}

func set(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func (v *view) partNumbers(entry string) []string {
	row := v.get("catentry", entry)
	return slices.DeleteFunc([]string{row["partnumber"], row["mfpartnumber"]}, func(number string) bool { return number == "" })
}

func (t *tree) categoriesAbove(entries ...string) (ids []string) {
	for _, entry := range entries {
		for _, category := range t.ownPlacements(entry).column("catgroup_id") {
			for _, path := range t.paths[category] {
				ids = append(ids, path.ids...)
			}
		}
	}
	return slices.Compact(slices.SortedFunc(slices.Values(ids), compareNumbers))
}

func (v *view) facetValues(entry, product string) (values []string) {
	valued := func(entry string) rows {
		return v.where("catentryattr", "catentry_id", entry).filter(func(r row) bool { return r["attrval_id"] != "0" && v.onPath(v.get("attrval", r["attrval_id"])) })
	}
	own := valued(entry)
	inherited := valued(product).filter(func(r row) bool { return len(own.with("attr_id", r["attr_id"])) == 0 })
	for _, r := range slices.Concat(own, inherited) {
		raw := v.values(v.where("attrval", "attrval_id", r["attrval_id"])).first()["raw"]
		if raw != "" && v.onPath(v.get("attr", r["attr_id"])) && v.facetOf(r["attr_id"]) != nil {
			values = append(values, r["attr_id"]+":"+raw)
		}
	}
	if brand := cmp.Or(v.get("catentry", entry)["mfname"], v.get("catentry", product)["mfname"]); brand != "" {
		values = append(values, "brand:"+brand)
	}
	return set(values)
}

// valueIDs returns the value ids of one attribute in a document's "attributes" field.
func valueIDs(attribute any) (ids []string) {
	for _, value := range attribute.(object)["value"].([]any) {
		ids = append(ids, value.(object)["id"].(string))
	}
	return ids
}

var localePrefix = regexp.MustCompile(`^[a-z]*`)

func (v *view) textLanguage(id string) string {
	return cmp.Or(localePrefix.FindString(strings.ToLower(v.get("language", id)["localename"])), "und")
}

func (v *view) textLanguages() (codes []string) {
	for _, id := range v.languagesTried() {
		if code := v.textLanguage(id); !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes
}

// writtenIn returns the first text that any of the entries has in a CATENTDESC column, and that text's language.
func (v *view) writtenIn(column string, entries ...string) (language, text string) {
	groups := v.where("storecatovrgrp", "storeent_id", v.store["store_id"]).column("catovrgrp_id")
	for _, entry := range entries {
		if own := v.entryText(entry); own.has(column) {
			overrides := v.where("catentdescovr", "catentry_id", entry).with("language_id", v.language).with("catovrgrp_id", groups...)
			if slices.ContainsFunc(overrides, func(r row) bool { return r.has(column) }) {
				return v.language, own[column]
			}
			return v.described("catentdesc", "catentry_id", entry)["language_id"], own[column]
		}
	}
	return "", ""
}

func (t *tree) listingText(entry string, attributes object) object {
	pieces := map[[2]string][]string{} // by language and field
	in := func(field string) func(language, text string) {
		return func(language, text string) {
			if key := [2]string{t.textLanguage(language), field}; strings.TrimSpace(text) != "" {
				pieces[key] = append(pieces[key], text)
			}
		}
	}
	name, summary, details := in("name"), in("summary"), in("details")
	product, family := t.parentProduct(entry), t.withShownItems(entry)
	name(t.writtenIn("name", entry, product))
	details(t.language, strings.Join(t.partNumbers(entry), " "))
	details(t.writtenIn("longdescription", entry, product))
	summary(t.writtenIn("shortdescription", entry, product))
	summary(t.writtenIn("keyword", entry, product))
	for _, member := range family {
		summary(t.language, t.get("catentry", member)["mfname"])
	}
	for _, item := range family[1:] {
		for _, column := range []string{"name", "shortdescription", "keyword"} {
			summary(t.writtenIn(column, item))
		}
	}
	for _, category := range t.categoriesAbove(family...) {
		if text := t.described("catgrpdesc", "catgroup_id", category); text.isSet("published") {
			summary(text["language_id"], text["name"])
		}
	}
	for id, attribute := range attributes {
		for _, value := range valueIDs(attribute) {
			if t.get("attr", id).isSet("searchable") {
				summary(t.described("attrvaldesc", "attrval_id", value)["language_id"], t.values(t.where("attrval", "attrval_id", value)).first()["raw"])
			}
		}
	}

	text := object{}
	for _, code := range t.textLanguages() {
		joined := func(field string) string { return strings.Join(pieces[[2]string{code, field}], " ") }
		text[code] = object{"name": joined("name"), "summary": strings.Join(set(strings.Fields(joined("summary"))), " "), "details": joined("details")}
	}
	return text
}

// attributeDetails returns the "attribute_details" field. It returns nil for an item that its product represents in search
// results, because the product's document has the details.
func (t *tree) attributeDetails(entry string, attributes object) []any {
	if t.get("catentry", entry)["catenttype_id"] == "ItemBean" && !t.standsForFamily(entry) {
		return nil
	}
	var displayable rows
	for id := range attributes {
		if attribute := t.get("attr", id); attribute["displayable"] != "0" {
			displayable = append(displayable, attribute)
		}
	}
	return displayable.by("sequence", "attr_id").each(func(attribute row) object {
		var flags []string
		for flag, column := range map[string]string{
			"comparable": "comparable", "facetable": "facetable", "ribbon": "storedisplay", "searchable": "searchable", "swatchable": "swatchable",
		} {
			if attribute.isSet(column) {
				flags = append(flags, flag)
			}
		}
		values := object{}
		for _, id := range valueIDs(attributes[attribute["attr_id"]]) {
			text := t.described("attrvaldesc", "attrval_id", id)
			values[id] = object{
				"sequence": text.number("sequence"), "image1": text["image1"],
				"unit": text["qtyunit_id"], "unit_name": t.unit(text["qtyunit_id"])["name"].(object)["raw"],
				"periods": t.periodsOf(entry, id),
			}
		}
		return object{"id": attribute["attr_id"], "sequence": attribute.number("sequence"), "flags": strings.Join(set(flags), " "), "values": values}
	})
}

// periodsOf returns the start and end dates of the entry's items that have the given attribute value. It returns nil if the value
// always applies: the entry itself has the value, or an item without dates does.
func (t *tree) periodsOf(entry, value string) (periods []any) {
	var last string
	for _, member := range t.withShownItems(entry) {
		if len(t.where("catentryattr", "catentry_id", member).with("attrval_id", value)) == 0 {
			continue
		}
		start, end := t.get("catentry", member).start("startdate"), t.get("catentry", member).end("enddate")
		if member == entry || start == nil && end == nil {
			return nil
		}
		if dates := fmt.Sprint(start, "/", end); dates != last {
			periods = append(periods, object{"start": start, "end": end})
			last = dates
		}
	}
	return periods
}

// facetOverrides returns, for each facet, the settings of the FACETCATGRP row that applies to a category.
func (v *view) facetOverrides(category string) object {
	overrides := object{}
	rows := slices.Concat(v.nearest(v.where("facetcatgrp", "catgroup_id", category)), v.nearest(v.where("facetcatgrp", "catgroup_id", "0")))
	for _, override := range rows.distinct("facet_id") {
		overrides[override["facet_id"]] = object{"sequence": override.number("sequence"), "displayable": override.isSet("displayable")}
	}
	return overrides
}
