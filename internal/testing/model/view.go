package model

import (
	"slices"
	"time"
)

// view is the shop as one store sees it, in one language.
type view struct {
	*Shop
	store    row
	path     []string // store ids, nearest first
	language string
	now      time.Time
}

func (s *Shop) indexedStores() rows {
	return s.tables["store"].filter(func(store row) bool {
		isAssetStore := slices.Contains([]string{"CPS", "MPS", "BMP"}, store["storetype"])
		return !isAssetStore && !s.get("storeent", store["store_id"]).isSet("markfordelete")
	})
}

func (s *Shop) storePath(store string) []string {
	related := s.where("storerel", "store_id", store).with("streltyp_id", "-4").with("state", "1").
		filter(func(r row) bool { return r["relatedstore_id"] != store })
	return append([]string{store}, related.by("sequence", "relatedstore_id").column("relatedstore_id")...)
}

func (s *Shop) languages(store row) []string {
	all := slices.Concat(s.where("storelang", "storeent_id", store["store_id"]), rows{store})
	all = all.filter(func(r row) bool { return r.has("language_id") })
	return all.by("language_id").distinct("language_id").column("language_id")
}

// nearest keeps the rows of stores on the path, nearest first.
func (v *view) nearest(rs rows) rows {
	var kept rows
	for _, store := range v.path {
		kept = append(kept, rs.with("storeent_id", store)...)
	}
	return kept
}

func (v *view) onPath(r row) bool { return slices.Contains(v.path, r["storeent_id"]) }

func (v *view) liveEntry(id string) bool    { return v.live("catentry", "storecent", id) }
func (v *view) liveCategory(id string) bool { return v.live("catgroup", "storecgrp", id) }

func (v *view) live(table, ownerTable, id string) bool {
	thing, owners := v.get(table, id), v.where(ownerTable, table+"_id", id)
	return thing != nil && !thing.isSet("markfordelete") && (len(owners) == 0 || slices.ContainsFunc(owners, v.onPath))
}

// described returns a thing's row in this language, else in the default one, else nil.
func (v *view) described(table, column, id string) row {
	descriptions := v.where(table, column, id)
	if own := descriptions.with("language_id", v.language).first(); own != nil || v.NoFallback {
		return own
	}
	return descriptions.with("language_id", v.store["language_id"]).first()
}

func (v *view) seoKeyword(token, id string) string {
	url := v.where("seourl", "tokenvalue", id).with("tokenname", token).first()
	active := v.where("seourlkeyword", "seourl_id", url["seourl_id"]).with("status", "1")
	active = v.nearest(active.by("seourlkeyword_id"))
	preferred := slices.Concat(active.with("language_id", v.language), active.with("language_id", v.store["language_id"]))
	return preferred.first()["urlkeyword"]
}

// document adds the fields that every kind has.
func (v *view) document(kind string, id, identifier, fields object) object {
	id["store"] = v.store["store_id"]
	id["language"] = v.language
	identifier["specification"] = kind
	identifier["store"] = v.get("storeent", v.store["store_id"])["identifier"]
	identifier["language"] = v.get("language", v.language)["localename"]
	fields["id"], fields["identifier"], fields["workspace_name"] = id, identifier, "Base"
	return fields
}
