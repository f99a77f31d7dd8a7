package model

import (
	"slices"
	"strings"
)

// A CATENTREL row relates two entries. These are the columns that have their ids.
const (
	parent = "catentry_id_parent"
	child  = "catentry_id_child"
)

func (v *view) children(entry string) rows { return v.liveLinks(entry, parent, child) }
func (v *view) parents(entry string) rows  { return v.liveLinks(entry, child, parent) }

func (v *view) liveLinks(entry, from, to string) rows {
	links := v.where("catentrel", from, entry).filter(func(link row) bool { return v.liveEntry(link[to]) })
	slices.SortFunc(links, func(a, b row) int { return strings.Compare(a["catreltype_id"], b["catreltype_id"]) })
	return links.by("sequence", to)
}

func isComponent(link row) bool { return strings.HasSuffix(link["catreltype_id"], "_COMPONENT") }

func (v *view) parentProduct(entry string) string {
	return v.parents(entry).with("catreltype_id", "PRODUCT_ITEM", "PRODUCT_VARIANT").by(parent).first()[parent]
}

func (v *view) items(entry string) rows {
	return v.children(entry).with("catreltype_id", "PRODUCT_ITEM", "VARIANT_ITEM").distinct(child)
}

// withShownItems lists an entry's id and then the ids of its published items, without duplicates.
func (v *view) withShownItems(entry string) []string {
	shown := v.items(entry).filter(func(link row) bool {
		return link[child] != entry && v.description(link[child]).isSet("published")
	})
	return append([]string{entry}, shown.column(child)...)
}
