package model

import (
	"slices"
	"time"
)

// A view is the shop's data as one store sees it, in one language.
type view struct {
	*Shop
	store    row
	path     []string // the store path: this store's id, then the ids of the stores whose data it uses
	language string
	now      time.Time
	rule     string // the price rule from which prices come, or "" for the standard price lists

	// These fields are caches, which are filled on first use.
	masters map[string]*tree
	rules   []string
}

func (s *Shop) newView(store row, language string, now time.Time) *view {
	return &view{Shop: s, store: store, path: s.storePath(store["store_id"]), language: language, now: now, masters: map[string]*tree{}}
}

func (s *Shop) indexedStores() rows {
	return s.tables["store"].filter(func(store row) bool {
		isAssetStore := slices.Contains([]string{"CPS", "MPS", "BMP", "RPS", "BRP", "SCS"}, store["storetype"])
		return !isAssetStore && store["store_id"] != "0" && !s.get("storeent", store["store_id"]).isSet("markfordelete")
	})
}

func (s *Shop) storePath(store string) []string {
	path := s.catalogPath(store)
	if !slices.Contains(path, "0") {
		path = append(path, "0")
	}
	return path
}

// catalogPath lists a store and then the stores whose catalogs it uses. Unlike storePath, it does not add store 0.
func (s *Shop) catalogPath(store string) []string {
	related := s.where("storerel", "store_id", store).with("streltyp_id", "-4").with("state", "1").
		filter(func(r row) bool { return r["relatedstore_id"] != store })
	return append([]string{store}, related.by("sequence", "relatedstore_id").column("relatedstore_id")...)
}

func (s *Shop) languages(store row) []string {
	all := slices.Concat(s.where("storelang", "storeent_id", store["store_id"]), rows{store})
	all = all.filter(func(r row) bool { return r.has("language_id") })
	return all.by("language_id").distinct("language_id").column("language_id")
}

// The nearest method keeps only the rows of the stores in v.path. It sorts them in v.path's order, so this store's rows come first.
func (v *view) nearest(rs rows) rows { return along(v.path, rs) }

func along(path []string, rs rows) rows {
	var kept rows
	for _, store := range path {
		kept = append(kept, rs.with("storeent_id", store)...)
	}
	return kept
}

func (v *view) onPath(r row) bool { return slices.Contains(v.path, r["storeent_id"]) }

func (v *view) liveEntry(id string) bool    { return v.live("catentry", "storecent", id) }
func (v *view) liveCategory(id string) bool { return v.live("catgroup", "storecgrp", id) }

func (v *view) live(table, ownerTable, id string) bool {
	found, owners := v.get(table, id), v.where(ownerTable, table+"_id", id)
	return found != nil && !found.isSet("markfordelete") && (len(owners) == 0 || slices.ContainsFunc(owners, v.onPath))
}

// languagesTried lists the languages to try for a description, in order: v.language, its alternatives, and the store's default.
func (v *view) languagesTried() []string {
	languages := []string{v.language}
	if !v.NoFallback {
		pairs := v.where("langpair", "storeent_id", v.store["store_id"]).with("language_id", v.language)
		languages = slices.Concat(languages, pairs.by("sequence", "language_id_alt").column("language_id_alt"), []string{v.store["language_id"]})
	}
	return languages
}

// The described method returns an id's description row in the first of languagesTried that has one, or nil.
func (v *view) described(table, column, id string) row {
	for _, language := range v.languagesTried() {
		if found := v.where(table, column, id).with("language_id", language); len(found) > 0 {
			return found.by(table + "_id").first()
		}
	}
	return nil
}

func (v *view) seoKeyword(token, id string) string {
	url := v.where("seourl", "tokenvalue", id).with("tokenname", token).first()
	active := v.where("seourlkeyword", "seourl_id", url["seourl_id"]).with("status", "1")
	active = v.nearest(active.by("seourlkeyword_id"))
	preferred := slices.Concat(active.with("language_id", v.language), active.with("language_id", v.store["language_id"]))
	return preferred.first()["urlkeyword"]
}

func (v *view) document(kind string, id, identifier, fields object) object {
	id["store"] = v.store["store_id"]
	id["language"] = v.language
	identifier["specification"] = kind
	identifier["store"] = v.get("storeent", v.store["store_id"])["identifier"]
	identifier["language"] = v.get("language", v.language)["localename"]
	fields["id"], fields["identifier"], fields["workspace_name"] = id, identifier, "Base"
	return fields
}
