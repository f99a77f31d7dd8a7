package model

import "slices"

func (t *tree) categoryDocuments() map[string]object {
	documents := map[string]object{}
	for id, paths := range t.paths {
		category, text := t.get("catgroup", id), t.described("catgrpdesc", "catgroup_id", id)
		parents := t.reachable(t.inCatalog("catgrprel", "catgroup_id_child", id), "catgroup_id_parent")
		children := t.reachable(t.inCatalog("catgrprel", "catgroup_id_parent", id), "catgroup_id_child")
		documents[id] = t.document("category",
			object{"catalog": t.catalog, "catgroup": id, "member": category["member_id"]},
			object{"catalog": t.get("catalog", t.catalog)["identifier"], "category": exact(category["identifier"])},
			object{
				"name":        searchable(text["name"]),
				"description": descriptionOf(text),
				"keyword":     object{"text": text["keyword"]},
				"url":         object{"thumbnail": text["thumbnail"], "image": text["fullimage"], "seo": t.seoKeyword("CategoryToken", id)},
				"displayable": text.isSet("published"),
				"path":        oneOrMany(pathTexts(paths)),
				"category": object{
					"catalog":  t.catalog,
					"top":      len(t.inCatalog("cattogrp", "catgroup_id", id)) > 0,
					"parent":   oneOrMany(parents.column("catgroup_id_parent")),
					"child":    children.column("catgroup_id_child"),
					"sequence": paths[0].lastLink.number("sequence"),
					"path":     t.named(paths[0]),
				},
				"facets":          t.facets(id),
				"facet_overrides": t.facetOverrides(id),
			})
	}
	return documents
}

func (t *tree) facets(category string) object {
	var assigned rows
	for _, placement := range t.inCatalog("catgpenrel", "catgroup_id", category) {
		if t.liveEntry(placement["catentry_id"]) {
			assigned = append(assigned, t.where("catentryattr", "catentry_id", placement["catentry_id"])...)
		}
	}

	facets := object{}
	for _, id := range assigned.distinct("attr_id").by("attr_id").column("attr_id") {
		attribute, facet := t.get("attr", id), t.facetOf(id)
		if !t.onPath(attribute) || facet == nil {
			continue
		}
		key := facetKey(attribute["identifier"])
		for facets[key] != nil {
			key += "-" + id
		}
		facets[key] = t.categoryFacet(category, key, attribute, facet)
	}
	return facets
}

func (t *tree) categoryFacet(category, key string, attribute, facet row) object {
	overrides := t.nearest(t.where("facetcatgrp", "facet_id", facet["facet_id"]))
	override := slices.Concat(overrides.with("catgroup_id", category), overrides.with("catgroup_id", "0")).first()
	sequenced := facet
	if override.has("sequence") {
		sequenced = override
	}
	return object{
		"id":          facet["facet_id"],
		"key":         key,
		"search":      facet.flag("keyword_search"),
		"displayable": override == nil || override.isSet("displayable"),
		"sequence":    sequenced.number("sequence"),
		"group":       facet["group_id"],
		"attribute": object{
			"id":          attribute["attr_id"],
			"identifier":  attribute["identifier"],
			"name":        t.described("attrdesc", "attr_id", attribute["attr_id"])["name"],
			"displayable": attribute["displayable"] != "0",
			"swatchable":  attribute.flag("swatchable"),
			"ribbon":      attribute.flag("storedisplay"),
			"usage":       attribute["attrusage"],
		},
		"display": object{
			"limit":    facet.number("max_display"),
			"zero":     facet.flag("zero_display"),
			"multiple": facet.flag("selection"),
			"order":    facet.number("sort_order"),
		},
	}
}
