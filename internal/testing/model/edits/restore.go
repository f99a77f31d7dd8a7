package edits

import (
	"fmt"
	"slices"
	"strings"
)

// A delete cascades to many rows but an insert adds only one, so single-row edits alone would slowly empty the shop. The
// changes in this file each restore a whole entry, category, attribute or store.

// restock returns a change that restores a category or an entry, and places it in a catalog.
func restock(d dice) change {
	if d.below(3) == 0 {
		return restockCategory(d)
	}
	id := pick(d, entries)
	given := map[string]string{
		"catentry_id": id, "catalog_id": "10001", "language_id": "-1", "published": "1",
		"offer_id": pick(d, offers), "tradeposcn_id": "1", "startdate": "NULL", "enddate": "NULL", "maximumquantity": "NULL",
	}
	kind := "ItemBean"
	switch {
	case slices.Contains(products, id):
		kind = "ProductBean"
	case slices.Contains(variants, id):
		kind = "VariantBean"
	case slices.Contains(containers, id):
		kind = "BundleBean"
	}
	return change{description: "restock entry " + id, ends: ofEntry, statements: []string{
		fmt.Sprintf("INSERT INTO catentry (catentry_id, catenttype_id, partnumber) VALUES (%[1]s, '%[2]s', 'SKU-%[1]s') "+
			"ON CONFLICT (catentry_id) DO UPDATE SET markfordelete = 0", id, kind),
		insertInto(d, "catentdesc", given),
		fmt.Sprintf("INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, catgroup_id, %s FROM catgroup "+
			"WHERE catgroup_id = %s ON CONFLICT DO NOTHING", id, pick(d, categories)),
		insertInto(d, "offer", given),
		fmt.Sprintf("INSERT INTO offerprice (offer_id, currency, price) SELECT offer_id, 'USD', %s FROM offer "+
			"WHERE catentry_id = %s ON CONFLICT DO NOTHING", pick(d, prices), id),
	}}
}

// restockCategory returns a change that restores a category as the child of a random top category. If that top category does
// not exist, the restored category becomes a top category itself.
func restockCategory(d dice) change {
	id, catalog := pick(d, categories), pick(d, pool("10001 10001 10502"))
	top := fmt.Sprintf("FROM (SELECT catgroup_id FROM cattogrp WHERE catalog_id = %s ORDER BY 1 OFFSET %d LIMIT 1) top", catalog, d.below(3))
	return change{description: "restock category " + id, ends: ofCategory, statements: []string{
		fmt.Sprintf("INSERT INTO catgroup (catgroup_id) VALUES (%s) ON CONFLICT (catgroup_id) DO UPDATE SET markfordelete = 0", id),
		insertInto(d, "catgrpdesc", map[string]string{"catgroup_id": id, "language_id": "-1"}),
		fmt.Sprintf("INSERT INTO catgrprel (catalog_id, catgroup_id_parent, catgroup_id_child) SELECT %s, catgroup_id, %s %s "+
			"ON CONFLICT DO NOTHING", catalog, id, top),
		fmt.Sprintf("INSERT INTO cattogrp (catalog_id, catgroup_id) SELECT %s, %s WHERE NOT EXISTS (SELECT %s) "+
			"ON CONFLICT DO NOTHING", catalog, id, top),
	}}
}

// redefine returns a change that restores an attribute (with its value and facet), a built-in facet or an attachment.
func redefine(d dice) change {
	given := map[string]string{"storeent_id": "10501", "language_id": "-1", "markfordelete": "0"}
	switch d.below(6) {
	case 0:
		given["srchattr_id"], given["facet_id"], given["attr_id"] = pick(d, searches[:2]), pick(d, facets[:2]), "NULL"
		given["propertyname"] = "'facet'"
		return insertAll(d, "define built-in facet "+given["srchattr_id"], given, "srchattr srchattrprop facet facetdesc")
	case 1:
		given["atchtgt_id"], given["atchobjtyp_id"], given["atchrlus_id"] = pick(d, upTo(3)), "1", "1"
		return insertAll(d, "attach target "+given["atchtgt_id"], given, "atchrlus atchtgt atchast atchrel")
	default:
		given["attr_id"], given["attrval_id"], _ = strings.Cut(pick(d, assignments), ", ")
		given["srchattr_id"] = pick(d, searches[2:])
		tables := "attr attrdesc srchattr facet"
		if slices.Contains(attrvals, given["attrval_id"]) {
			tables += " attrval attrvaldesc"
		}
		return insertAll(d, "define attribute "+given["attr_id"], given, tables)
	}
}

// openStore returns a change that creates store 3, which uses the asset store's catalog.
func openStore(d dice) change {
	given := map[string]string{
		"storeent_id": "3", "store_id": "3", "markfordelete": "0", "storetype": "'MHS'",
		"relatedstore_id": "10501", "streltyp_id": "-4", "state": "1",
	}
	return insertAll(d, "open store 3", given, "storeent store storerel storelang")
}

// addListPrices returns a change that makes a random price list the source of a store's list prices.
func addListPrices(d dice) change {
	given := map[string]string{"sttpcusg_id": pick(d, upTo(2)), "identifier": "'List'"}
	return insertAll(d, "add list prices", given, "sttpcusg storetpc")
}

func insertAll(d dice, description string, given map[string]string, tables string) change {
	c := change{description: description}
	for _, name := range strings.Fields(tables) {
		c.statements = append(c.statements, insertInto(d, name, given))
	}
	return c
}

func insertInto(d dice, name string, given map[string]string) string {
	tables := slices.Concat(entryTables, categoryTables, sharedTables, storeTables)
	return tables[slices.IndexFunc(tables, func(t table) bool { return t.name == name })].insert(d, given).statements[0]
}
