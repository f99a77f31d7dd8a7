package model

import (
	"cmp"
	"slices"
)

func (v *view) storeDocument() object {
	return v.document("store", object{}, object{}, object{
		"default": object{
			"language": v.store["language_id"],
			"catalog":  v.defaultCatalog(),
			"contract": v.contract(),
			"currency": v.currency(),
		},
		"text_languages": v.textLanguages(),
		"supported":      object{"language": v.languages(v.store), "catalog": v.catalogs()},
	})
}

func (v *view) catalogDocuments() map[string]object {
	documents := map[string]object{}
	for _, id := range v.catalogs() {
		text := v.described("catalogdsc", "catalog_id", id)
		kind := "sales"
		if slices.Contains(v.masterCatalogs(), id) {
			kind = "master"
		}
		documents[id] = v.document("catalog", object{"catalog": id}, object{"catalog": v.get("catalog", id)["identifier"]}, object{
			"name":        searchable(text["name"]),
			"description": descriptionOf(text),
			"url":         object{"thumbnail": text["thumbnail"], "image": text["fullimage"]},
			"type":        kind,
			"default":     id == v.defaultCatalog(),
		})
	}
	return documents
}

func (v *view) currency() string {
	language := v.where("storelang", "storeent_id", v.store["store_id"]).with("language_id", v.store["language_id"]).first()
	return cmp.Or(v.get("storeent", v.store["store_id"])["setccurr"], language["setccurr"])
}

// ofCatalogPath keeps the rows that belong to this store, or to a store whose catalogs this store uses.
// This store's rows come first.
func (v *view) ofCatalogPath(rs rows) rows { return along(v.catalogPath(v.store["store_id"]), rs) }

func (v *view) contract() string {
	return v.where("storedef", "store_id", v.store["store_id"]).first()["contract_id"]
}

func (v *view) catalogs() []string {
	return v.ofCatalogPath(v.tables["storecat"]).by("catalog_id").distinct("catalog_id").column("catalog_id")
}

// masterCatalogs lists the ids of the master catalogs that the store can use: its own first, then its related stores'.
func (v *view) masterCatalogs() []string {
	return v.ofCatalogPath(v.tables["storecat"].with("mastercatalog", "1").by("catalog_id")).column("catalog_id")
}

func (v *view) defaultCatalog() string {
	chosen := v.ofCatalogPath(v.tables["storedefcat"].by("storedefcat_id")).column("catalog_id")
	return cmp.Or(slices.Concat(chosen, v.masterCatalogs())...)
}
