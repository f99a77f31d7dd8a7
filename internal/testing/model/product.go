package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

func (t *tree) productDocuments() map[string]object {
	documents := map[string]object{}
	for _, entry := range t.tables["catentry"] {
		id := entry["catentry_id"]
		placements := slices.Concat(t.ownPlacements(id), t.ownPlacements(t.parentProduct(id))).distinct("catgroup_id").by("sequence", "catgroup_id")
		if t.liveEntry(id) && len(placements) > 0 {
			documents[id] = t.productDocument(entry, placements)
		}
	}
	return documents
}

func (t *tree) ownPlacements(entry string) rows {
	return t.reachable(t.inCatalog("catgpenrel", "catentry_id", entry), "catgroup_id")
}

func (t *tree) productDocument(entry row, placements rows) object {
	id := entry["catentry_id"]
	text, product, centres := t.description(id), t.parentProduct(id), t.stockedAt(id)
	attributes, attributeText := t.entryAttributes(id)

	categories := object{}
	var paths []categoryPath
	for _, placement := range placements {
		category := placement["catgroup_id"]
		categories[t.catalog+"-"+category] = object{"id": category, "sequence": placement.number("sequence")}
		paths = append(paths, t.paths[category]...)
	}
	sortPaths(paths)
	var namedPaths []any
	for _, path := range paths {
		namedPaths = append(namedPaths, t.named(path))
	}

	displayable := text.isSet("published") && (product == "" || t.entryText(product).isSet("published"))
	var listing, details any
	if displayable {
		listing, details = t.listing(id, attributes), t.attributeDetails(id, attributes)
	}

	return t.document("product",
		object{"catalog": t.catalog, "catentry": id, "member": entry["member_id"]},
		object{
			"catalog": t.get("catalog", t.catalog)["identifier"],
			"sku":     exact(entry["partnumber"]),
			"mpn":     object{"raw": entry["mfpartnumber"]},
		},
		object{
			"manufacturer":      searchable(entry["mfname"]),
			"type":              t.entryType(id),
			"buyable":           entry.flag("buyable"),
			"state":             entry.flag("state"),
			"start":             entry.start("startdate"),
			"end":               entry.end("enddate"),
			"name":              searchable(text["name"]),
			"description":       descriptionOf(text),
			"keyword":           object{"text": text["keyword"]},
			"url":               object{"thumbnail": text["thumbnail"], "image": text["fullimage"], "seo": t.seoKeyword("ProductToken", id)},
			"displayable":       displayable,
			"listing":           listing,
			"attribute_details": details,
			"own_prices":        unless(!displayable || t.standsForFamily(id) || entry["catenttype_id"] == "ItemBean", t.ownPrices(id)),
			"entitlement":       t.entitlement(id, true),
			"category":          categories,
			"category_ids":      placements.column("catgroup_id"),
			"path":              object{t.catalog: pathTexts(paths)},
			"path_name":         object{t.catalog: namedPaths},
			"relationship":      t.relationship(id),
			"associations":      t.associations(id),
			"attributes":        attributes,
			"attribute_text":    attributeText,
			"prices":            t.prices(id),
			"inventories":       t.inventories(id),
			"stocked_at":        centres,
			"in_stock":          len(centres) > 0,
			"attachments":       t.attachments(id),
		})
}

func (v *view) entryType(entry string) string {
	name := strings.ToLower(strings.TrimSuffix(v.get("catentry", entry)["catenttype_id"], "Bean"))
	if name == "preddynakit" {
		return "predefineddynamickit"
	}
	return name
}

// The description method returns an entry's description. Any column that the entry lacks is taken from its parent product.
func (v *view) description(entry string) row {
	text := v.entryText(v.parentProduct(entry))
	maps.Copy(text, v.entryText(entry))
	return text
}

// entryText returns an entry's CATENTDESC row with the store's description overrides applied. If the row comes from a fallback
// language, the overrides in that language are applied before those in the view's language.
func (v *view) entryText(entry string) row {
	text := row{}
	maps.Copy(text, v.described("catentdesc", "catentry_id", entry))
	groups := v.where("storecatovrgrp", "storeent_id", v.store["store_id"]).by("sequence", "catovrgrp_id")
	for _, language := range []string{text["language_id"], v.language} {
		overrides := v.where("catentdescovr", "catentry_id", entry).with("language_id", language)
		for _, group := range slices.Backward(groups) {
			maps.Copy(text, overrides.with("catovrgrp_id", group["catovrgrp_id"]).first())
		}
	}
	return text
}

// entryAttributes returns an entry's "attributes" field, and the texts of its searchable attributes' values.
func (v *view) entryAttributes(entry string) (object, []any) {
	var assigned, carried rows
	for _, carrier := range v.withShownItems(entry) {
		assigned = append(assigned, v.where("catentryattr", "catentry_id", carrier).by("sequence", "attrval_id")...)
	}
	hasValue := func(r row) bool { return v.onPath(v.get("attrval", r["attrval_id"])) }
	valued := assigned.filter(hasValue).column("attr_id")
	inherited := v.where("catentryattr", "catentry_id", v.parentProduct(entry)).filter(hasValue).by("sequence", "attrval_id")
	assigned = append(assigned, inherited.filter(func(r row) bool { return !slices.Contains(valued, r["attr_id"]) })...)
	for _, id := range assigned.distinct("attr_id").column("attr_id") {
		carried = append(carried, v.get("attr", id))
	}

	attributes := object{}
	var text []any
	for _, attribute := range carried.filter(v.onPath).by("sequence", "attr_id") {
		id := attribute["attr_id"]
		assignments := assigned.with("attr_id", id)
		var attrvals rows
		for _, value := range assignments.column("attrval_id") {
			attrvals = append(attrvals, v.where("attrval", "attrval_id", value)...)
		}
		values := v.values(attrvals)
		attributes[id] = object{
			"identifier": attribute["identifier"],
			"name":       v.described("attrdesc", "attr_id", id)["name"],
			"usage":      assignments.first()["usage"],
			"value": values.each(func(value row) object {
				return object{"id": value["attrval_id"], "identifier": value["identifier"], "raw": value["raw"], "number": value.number("number")}
			}),
		}
		for _, value := range values {
			if attribute.isSet("searchable") {
				text = append(text, value["raw"])
			}
		}
	}
	return attributes, text
}

func (v *view) associations(entry string) []any {
	links := v.where("massoccece", "catentry_id_from", entry).with("store_id", v.path...)
	links = links.filter(func(link row) bool { return v.liveEntry(link["catentry_id_to"]) })
	return links.by("rank", "catentry_id_to", "massoccece_id").each(func(link row) object {
		return object{"id": link["catentry_id_to"], "type": link["massoctype_id"], "sequence": link.number("rank")}
	})
}

func (v *view) relationship(entry string) object {
	list := func(links rows, end string, withQuantity bool) []any {
		return links.each(func(link row) object {
			return object{"id": link[end], "sequence": link.number("sequence"), "quantity": unless(!withQuantity, link.number("quantity"))}
		})
	}
	product := v.parentProduct(entry)
	return object{
		"product":   object{"id": product, "group": cmp.Or(product, entry)},
		"item":      list(v.items(entry), child, false),
		"variant":   list(v.children(entry).with("catreltype_id", "PRODUCT_VARIANT"), child, false),
		"component": list(v.children(entry).filter(isComponent), child, true),
		"container": list(v.parents(entry).filter(isComponent), parent, true),
	}
}
