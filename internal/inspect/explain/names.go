package explain

import (
	"context"
	"fmt"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/words"
	"tidelta/sql"
	"tidelta/sql/shop"
)

const maxNamed = 5 // more names would make an explanation's sentence too long

type names map[event.Kind]map[int64]string

// readNames fills f.names with the names that an explanation may mention, preferably in the first store's default language.
func readNames(ctx context.Context, snap *sql.Snapshot, f *facts) error {
	var language int64
	ids := map[event.Kind][]int64{f.Kind: {f.ID}}
	for i, store := range f.stores {
		if i == 0 {
			language = store.DefaultLanguage
		}
		for _, catalog := range store.Catalogs {
			ids[index.Catalog] = append(ids[index.Catalog], catalog.ID)
		}
	}
	if f.ownership != nil {
		ids[index.Store] = f.ownership.Owners
	}
	for _, row := range f.rows.Placements {
		ids[index.Category] = append(ids[index.Category], row.Category)
	}
	for _, link := range f.hierarchy.Links {
		ids[index.Category] = append(ids[index.Category], link.Child)
		if link.Parent != nil {
			ids[index.Category] = append(ids[index.Category], *link.Parent)
		}
	}
	f.names = names{}
	for kind := range ids {
		titles, err := shop.Titles(ctx, snap, kind, ids[kind], language)
		if err != nil {
			return err
		}
		f.names[kind] = titles
	}
	return nil
}

func (n names) of(kind event.Kind, id int64) string {
	if name := n[kind][id]; name != "" {
		return "“" + name + "”"
	}
	return fmt.Sprintf("%s %d", kind, id)
}

func (n names) category(id int64) string { return n[index.Category][id] }

func (n names) list(kind event.Kind, ids []int64) string {
	all := make([]string, len(ids))
	for i, id := range ids {
		all[i] = n.of(kind, id)
	}
	return words.FirstFew(all, maxNamed)
}

var (
	ownTable    = map[event.Kind]string{index.Product: "CATENTRY", index.Category: "CATGROUP"}
	ownersTable = map[event.Kind]string{index.Product: "STORECENT", index.Category: "STORECGRP"}
)
