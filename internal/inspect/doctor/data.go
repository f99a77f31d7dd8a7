package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

func (d Doctor) examineData(ctx context.Context, n *notes) {
	if err := d.checkData(ctx, n); err != nil {
		n.add(Blocks, err.Error(), "mend this, and run doctor again")
	}
}

func (d Doctor) checkData(ctx context.Context, n *notes) (err error) {
	if d.DB, err = shop.ForReading(ctx, d.DB); err != nil {
		return err
	}
	if err := d.Builder.CheckCustom(ctx, d.DB); errors.As(err, new(*shop.FileError)) {
		n.add(Blocks, err.Error(), "correct the file in TIDELTA_EXTENSIONS, or grant the role SELECT on what it reads")
		d.Builder = d.Builder.WithoutExtensions()
	} else if err != nil {
		return err
	}
	var stores []transforms.Store
	err = d.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		stores, err = d.Builder.Stores(ctx, snap)
		return err
	})
	if err != nil {
		return err
	}
	if len(stores) == 0 {
		n.add(Blocks, "there is no store to index", "check TIDELTA_STORES; asset stores and deleted stores are not indexed")
	}
	for _, store := range stores {
		if err := d.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error { return d.checkStore(ctx, n, snap, store) }); err != nil {
			return err
		}
	}
	if err := d.checkUnusedData(ctx, n, stores); err != nil {
		return err
	}
	if err := d.checkContracts(ctx, n, stores); err != nil {
		return err
	}
	return d.checkHierarchy(ctx, n)
}

// checkUnusedData names the stock and prices that the shop has and documents leave out.
func (d Doctor) checkUnusedData(ctx context.Context, n *notes, stores []transforms.Store) error {
	unused, err := shop.FindUnused(ctx, d.DB, stores)
	for _, note := range []struct {
		names        []string
		text, advice string
	}{
		{unused.InventorySystems, "these stores keep their stock outside INVENTORY, which alone is indexed", "do not filter their searches by inventories or in_stock"},
		{unused.PriceListUsages, "these usages of price lists (STTPCUSG) are not indexed", "if one of them holds the list prices, note that prices.list comes from the usage List, or else from LISTPRICE"},
		{unused.DynamicKits, "the default prices of these dynamic kits are not indexed", "give them offers of their own, or ask Commerce for the price"},
	} {
		if len(note.names) > 0 {
			n.add(Warning, note.text+": "+some(note.names, int64(len(note.names))), note.advice)
		}
	}
	return err
}

func (d Doctor) checkStore(ctx context.Context, n *notes, snap *sql.Snapshot, store transforms.Store) error {
	name := fmt.Sprintf("store %d %q", store.ID, store.Identifier)
	if index.Views(index.Product, store) == 0 {
		n.add(Warning, name+" has no catalog or no language, so its indexes stay empty", "give it rows in STORECAT and STORELANG, or leave it out with TIDELTA_STORES")
		return nil
	}
	counts, err := d.Builder.Count(ctx, snap, index.Product, store)
	if err != nil {
		return err
	}
	n.ok("%s has %d entries, which make %d documents", name, counts.Sources, counts.Documents)
	categories, entries, err := shop.FindUnindexed(ctx, snap, store)
	if len(categories) > 0 {
		n.add(Warning, name+" has categories that no catalog leads to: "+unindexedNames(categories), "if they are to be indexed, link them under a reachable category (CATGRPREL) or at the top (CATTOGRP)")
	}
	if len(entries) > 0 {
		n.add(Warning, name+" has entries in no reachable category: "+unindexedNames(entries), "if they are to be indexed, place them or their products in a category (CATGPENREL)")
	}
	return err
}

func unindexedNames(first []shop.Unindexed) string {
	var names []string
	for _, thing := range first {
		names = append(names, strconv.Quote(thing.Name))
	}
	return some(names, first[0].Count)
}

// checkHierarchy builds every category, and so meets what a build would.
func (d Doctor) checkHierarchy(ctx context.Context, n *notes) error {
	cycles, failures := map[string]bool{}, map[string]bool{}
	err := d.Builder.EachBatch(ctx, d.DB, index.Category, nil, func(batch *index.Batch) error {
		_ = batch.Each(func(document index.Document) error { // it returns only our errors
			if document.Err != nil {
				failures[document.Err.Error()] = true
			}
			return nil
		})
		for _, cycle := range batch.Cycles() {
			cycles[fmt.Sprint(cycle)] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(cycles) > 0 {
		n.add(Warning, "these categories are each other's ancestors: "+some(slices.Sorted(maps.Keys(cycles)), int64(len(cycles))), "delete one link of each cycle from CATGRPREL; until then no path goes round it")
	}
	if len(failures) > 0 {
		n.add(Warning, "some categories cannot be built: "+some(slices.Sorted(maps.Keys(failures)), int64(len(failures))), "mend them, or they become dead letters")
	}
	return nil
}
