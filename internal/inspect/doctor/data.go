package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"tidelta/internal/index"
	"tidelta/internal/words"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

func (e *exam) examineData(ctx context.Context) (err error) {
	e.DB, err = shop.ForReading(ctx, e.DB)
	if err != nil {
		return err
	}
	if err := e.Builder.CheckCustom(ctx, e.DB); errors.As(err, new(*shop.FileError)) {
		e.add(Blocks, err.Error(), "correct the file in TIDELTA_EXTENSIONS, or grant the role SELECT on what it reads")
		e.Builder = e.Builder.WithoutExtensions()
	} else if err != nil {
		return err
	}
	var stores []transforms.Store
	err = e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		stores, err = e.Builder.Stores(ctx, snap)
		return err
	})
	if err != nil {
		return err
	}
	if len(stores) == 0 {
		e.add(Blocks, "there is no store to index", "check TIDELTA_STORES; asset stores and deleted stores are not indexed")
	}
	for _, store := range stores {
		if err := e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error { return e.checkStore(ctx, snap, store) }); err != nil {
			return err
		}
	}
	if err := e.checkUnusedData(ctx, stores); err != nil {
		return err
	}
	if err := e.checkContracts(ctx, stores); err != nil {
		return err
	}
	return e.checkHierarchy(ctx)
}

func (e *exam) checkUnusedData(ctx context.Context, stores []transforms.Store) error {
	unused, err := shop.FindUnused(ctx, e.DB, stores)
	e.warnIfAny(unused.InventorySystems, "these stores keep their stock outside INVENTORY, which alone is indexed: ", "do not filter their searches by inventories or in_stock")
	e.warnIfAny(unused.PriceListUsages, "these usages of price lists (STTPCUSG) are not indexed: ", "if one of them holds the list prices, note that prices.list comes from the usage List, or else from LISTPRICE")
	e.warnIfAny(unused.DynamicKits, "the default prices of these dynamic kits are not indexed: ", "give them offers of their own, or ask Commerce for the price")
	return err
}

func (e *exam) checkStore(ctx context.Context, snap *sql.Snapshot, store transforms.Store) error {
	name := fmt.Sprintf("store %d %q", store.ID, store.Identifier)
	if index.Views(index.Product, store) == 0 {
		e.add(Warning, name+" has no catalog or no language, so its indexes stay empty", "give it rows in STORECAT and STORELANG, or leave it out with TIDELTA_STORES")
		return nil
	}
	counts, err := e.Builder.Count(ctx, snap, index.Product, store)
	if err != nil {
		return err
	}
	e.ok("%s has %d entries, which make %d documents", name, counts.Sources, counts.Documents)
	categories, entries, err := shop.FindUnindexed(ctx, snap, store)
	if len(categories) > 0 {
		e.add(Warning, name+" has categories that no catalog leads to: "+unindexedNames(categories), "if they are to be indexed, link them under a reachable category (CATGRPREL) or at the top (CATTOGRP)")
	}
	if len(entries) > 0 {
		e.add(Warning, name+" has entries in no reachable category: "+unindexedNames(entries), "if they are to be indexed, place them or their products in a category (CATGPENREL)")
	}
	return err
}

func unindexedNames(first []shop.Unindexed) string {
	var names []string
	for _, thing := range first {
		names = append(names, strconv.Quote(thing.Name))
	}
	return words.FirstFewOf(names, namesPerFinding, first[0].Count)
}

// checkHierarchy builds every category's documents without writing them, to find cycles and failures.
func (e *exam) checkHierarchy(ctx context.Context) error {
	cycles, failures := map[string]bool{}, map[string]bool{}
	err := e.Builder.EachBatch(ctx, e.DB, index.Category, nil, func(batch *index.Batch) error {
		_ = batch.Each(func(document index.Document) error { // this callback never fails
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
	e.warnIfAny(slices.Sorted(maps.Keys(cycles)), "these categories are each other's ancestors: ", "delete one link of each cycle from CATGRPREL; until then no path goes round it")
	e.warnIfAny(slices.Sorted(maps.Keys(failures)), "some categories cannot be built: ", "mend them, or they become dead letters")
	return nil
}
