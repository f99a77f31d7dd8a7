package model

import (
	"cmp"
	"slices"
	"strings"
)

// tree is the category hierarchy of one catalog, for one store and language.
type tree struct {
	*view
	catalog string
	paths   map[string][]categoryPath // the sorted paths to each category that is reachable from the top
}

type categoryPath struct {
	ids      []string
	lastLink row // the CATTOGRP or CATGRPREL row that leads to the last category
}

func (p categoryPath) String() string { return "/" + strings.Join(p.ids, "/") }

func (v *view) tree(catalog string) *tree {
	t := &tree{view: v, catalog: catalog, paths: map[string][]categoryPath{}}
	for _, top := range v.where("cattogrp", "catalog_id", catalog) {
		t.walk(nil, top["catgroup_id"], top)
	}
	for _, paths := range t.paths {
		sortPaths(paths)
	}
	return t
}

func (t *tree) walk(above []string, category string, link row) {
	if !t.liveCategory(category) || slices.Contains(above, category) {
		return
	}
	ids := slices.Concat(above, []string{category})
	t.paths[category] = append(t.paths[category], categoryPath{ids, link})
	for _, below := range t.inCatalog("catgrprel", "catgroup_id_parent", category) {
		t.walk(ids, below["catgroup_id_child"], below)
	}
}

func (t *tree) inCatalog(table, column, value string) rows {
	return t.where(table, column, value).with("catalog_id", t.catalog)
}

// The reachable method keeps the links whose category can be reached from the top of the catalog.
// `column` names the column with the category's id. The result is sorted by sequence, and then by that id.
func (t *tree) reachable(links rows, column string) rows {
	return links.filter(func(link row) bool { return t.paths[link[column]] != nil }).by("sequence", column)
}

func (t *tree) named(path categoryPath) object {
	var names []string
	for _, id := range path.ids {
		names = append(names, t.described("catgrpdesc", "catgroup_id", id)["name"])
	}
	return object{"id": path.ids, "name": names}
}

func sortPaths(paths []categoryPath) {
	slices.SortFunc(paths, func(a, b categoryPath) int {
		return cmp.Or(cmp.Compare(len(a.ids), len(b.ids)), slices.CompareFunc(a.ids, b.ids, compareNumbers))
	})
}

func pathTexts(paths []categoryPath) []string {
	var texts []string
	for _, path := range paths {
		texts = append(texts, path.String())
	}
	return texts
}
