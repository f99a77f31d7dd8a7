package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// pageStores lists the stores whose static pages this store shows. The list leaves out store 0, which stands for the whole site.
func (v *view) pageStores() []string {
	related := v.where("storerel", "store_id", v.store["store_id"]).with("streltyp_id", "-11").with("state", "1")
	own := rows{{"relatedstore_id": v.store["store_id"]}}
	return withoutZero(slices.Concat(own, related.by("sequence", "relatedstore_id")).distinct("relatedstore_id").column("relatedstore_id"))
}

func withoutZero(stores []string) []string {
	return slices.DeleteFunc(slices.Clone(stores), func(store string) bool { return store == "0" })
}

// The distance method returns the position, in the store path, of the store that owns a URL keyword. It returns -1 if the
// keyword does not apply to this store.
func (v *view) distance(keyword row) int {
	url, stores := v.get("seourl", keyword["seourl_id"]), v.path
	switch name, id := url["tokenname"], url["tokenvalue"]; {
	case keyword["urlkeyword"] == "":
		return -1
	case name == "StaticPagesToken":
		stores = v.pageStores()
	case name == "ProductToken" && v.liveEntry(id), name == "CategoryToken" && v.liveCategory(id):
	default:
		return -1
	}
	if keyword["storeent_id"] == "0" {
		return 1_000_000
	}
	return slices.Index(stores, keyword["storeent_id"])
}

func (v *view) urlDocuments() map[string]object {
	var offered rows
	for _, url := range v.tables["seourl"] {
		all := v.where("seourlkeyword", "seourl_id", url["seourl_id"]).filter(func(k row) bool { return v.distance(k) >= 0 })
		if own := all.with("language_id", v.language); len(own.with("status", "1")) > 0 {
			offered = append(offered, own...)
		} else {
			offered = append(offered, all.with("language_id", v.language, v.store["language_id"])...)
		}
	}
	offered = offered.by("seourlkeyword_id")
	slices.SortStableFunc(offered, func(a, b row) int { return v.distance(a) - v.distance(b) })

	var trees []*tree
	for _, catalog := range v.catalogs() {
		if catalog == v.defaultCatalog() {
			trees = slices.Insert(trees, 0, v.tree(catalog))
		} else {
			trees = append(trees, v.tree(catalog))
		}
	}
	documents := map[string]object{}
	for _, keyword := range slices.Concat(offered.with("status", "1"), offered).distinct("urlkeyword") {
		url := v.get("seourl", keyword["seourl_id"])
		p := v.pageOf(url["tokenname"], url["tokenvalue"], trees)
		documents[keyword["seourlkeyword_id"]] = v.document("url", object{"url": keyword["seourlkeyword_id"]}, object{"url": keyword["urlkeyword"]}, object{
			"status":   keyword.number("status"),
			"token":    object{"name": url["tokenname"], "id": url["tokenvalue"], "identifier": p.identifier},
			"redirect": v.redirect(keyword),
			"page":     v.pageFields(p),
		})
	}
	return documents
}

func (v *view) redirect(keyword row) string {
	visited := []string{keyword["seourlkeyword_id"]}
	for {
		onward := v.where("seoredirect", "seourlkwd_id_orig", visited[len(visited)-1]).
			filter(func(r row) bool { return r.has("seourlkwd_id_new") }).by("seoredirect_id")
		if len(onward) == 0 {
			break
		}
		next := onward[len(onward)-1]["seourlkwd_id_new"]
		if slices.Contains(visited, next) {
			return ""
		}
		visited = append(visited, next)
	}
	end := v.get("seourlkeyword", visited[len(visited)-1])
	if v.distance(end) < 0 || end["urlkeyword"] == keyword["urlkeyword"] {
		return ""
	}
	return end["urlkeyword"]
}

// A page has the facts that are used to write the title and the meta tags of a URL document.
type page struct {
	kind, name, identifier, heading string
	own, inherited                  rows // SEOPAGEDEFOVR rows; inherited starts with those of the nearest ancestor
	tags                            map[string]string
}

func (v *view) pageOf(token, id string, trees []*tree) page {
	store := v.described("storeentds", "storeent_id", v.store["store_id"])
	p := page{tags: map[string]string{
		"StoreName":        cmp.Or(store["displayname"], v.get("storeent", v.store["store_id"])["identifier"]),
		"StoreDescription": store["description"],
	}}
	overrides := func(objectType, id string) rows {
		return v.nearestDefinitions(v.where("seopagedefovr", "object_id", id).with("objecttype", objectType))
	}
	var path []string
	switch token {
	case "StaticPagesToken":
		p.kind, p.name, p.identifier, p.own = "ContentPage", "Content_"+id, v.get("plpage", id)["adminname"], overrides("Content", id)

	case "CategoryToken":
		p.kind, p.name, p.identifier = "ProductListPage", "CATEGORY_PAGE", v.get("catgroup", id)["identifier"]
		if slices.ContainsFunc(v.where("catgrprel", "catgroup_id_parent", id).with("catalog_id", v.catalogs()...).column("catgroup_id_child"), v.liveCategory) {
			p.kind = "CategoryPage"
		}
		path = firstPath(trees, func(t *tree) []categoryPath { return t.paths[id] })
		if path == nil {
			path = []string{id}
		}
		p.heading, p.own = v.described("catgrpdesc", "catgroup_id", id)["name"], overrides("CatalogGroup", id)
		for _, ancestor := range slices.Backward(path[:len(path)-1]) {
			p.inherited = append(p.inherited, overrides("CatalogGroup", ancestor)...)
		}

	default:
		entry, text, product := v.get("catentry", id), v.description(id), v.parentProduct(id)
		p.kind = cmp.Or(map[string]string{
			"item": "ItemPage", "variant": "VariantPage", "bundle": "BundlePage", "package": "KitPage",
			"dynamickit": "DynamicKitPage", "predefineddynamickit": "DynamicKitPage",
		}[v.entryType(id)], "ProductPage")
		p.name, p.identifier, p.heading = "PRODUCT_PAGE", entry["partnumber"], text["name"]
		p.own, p.inherited = overrides("CatalogEntry", id), overrides("CatalogEntry", product)
		p.tags["ProductPartNumber"], p.tags["ProductManufacturerPartNumber"] = entry["partnumber"], entry["mfpartnumber"]
		p.tags["ProductManufacturerName"] = entry["mfname"]
		p.describe("Product", text)
		path = firstPath(trees, func(t *tree) (paths []categoryPath) {
			for _, placement := range slices.Concat(t.inCatalog("catgpenrel", "catentry_id", id), t.inCatalog("catgpenrel", "catentry_id", product)) {
				paths = append(paths, t.paths[placement["catgroup_id"]]...)
			}
			return paths
		})
	}

	var names []string
	for _, category := range path {
		// Each category overwrites the tags of the one before, so the last category in the path wins.
		p.describe("Category", v.described("catgrpdesc", "catgroup_id", category))
		names = append(names, p.tags["CategoryName"])
	}
	p.tags["CategoryHierarchy"] = barred(names...)
	return p
}

func (p page) describe(what string, text row) {
	for tag, column := range map[string]string{"Name": "name", "ShortDescription": "shortdescription", "LongDescription": "longdescription", "Keyword": "keyword"} {
		p.tags[what+tag] = text[column]
	}
}

func barred(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " | ")
}

func firstPath(trees []*tree, pathsIn func(*tree) []categoryPath) []string {
	for _, t := range trees {
		if paths := pathsIn(t); len(paths) > 0 {
			sortPaths(paths)
			return paths[0].ids
		}
	}
	return nil
}

// nearestDefinitions filters SEOPAGEDEFOVR rows. It keeps a row if this store can use the row's page definition. The rows are
// sorted by the store that owns the definition: this store first, then the stores that it inherits from.
func (v *view) nearestDefinitions(overrides rows) (kept rows) {
	for _, store := range slices.Concat(withoutZero(v.path), v.pageStores(), []string{"0"}) {
		kept = append(kept, overrides.by("seopagedefovr_id").filter(func(r row) bool {
			return v.get("seopagedef", r["seopagedef_id"])["storeent_id"] == store
		})...)
	}
	return kept
}

var tag = regexp.MustCompile(`<seo:\s*\w+\s*/>`)

func (v *view) pageFields(p page) object {
	defaults := v.nearestDefinitions(v.where("seopagedefovr", "object_id", "0")).
		filter(func(r row) bool { return v.get("seopagedef", r["seopagedef_id"])["pagename"] == p.name })
	var texts row
	for _, r := range slices.Concat(p.own, p.inherited.filter(func(r row) bool { return r.isSet("apply_to_child") }), defaults) {
		texts = v.described("seopagedefdesc", "seopagedef_id", r["seopagedef_id"])
		if texts != nil {
			break
		}
	}
	filled := func(column string) string {
		return strings.TrimRight(tag.ReplaceAllStringFunc(texts[column], func(found string) string {
			return p.tags[strings.TrimSpace(found[len("<seo:"):len(found)-len("/>")])]
		}), " ")
	}
	return object{
		"type": p.kind, "name": p.name,
		"title":                     cmp.Or(filled("title"), barred(cmp.Or(p.heading, p.identifier), p.tags["StoreName"])),
		"metaDescription":           filled("meta_desc"),
		"metaKeyword":               filled("meta_keyword"),
		"imageAlternateDescription": filled("image_alt_desc"),
	}
}
