package model

import (
	"slices"
	"strconv"
)

// The stock method returns the INVENTORY rows that the store can sell from, for an entry and its published items.
func (v *view) stock(entry string) (counted rows) {
	for _, stocked := range v.withShownItems(entry) {
		counted = append(counted, v.ownStock(stocked)...)
	}
	return counted
}

func (v *view) ownStock(entry string) rows {
	store := v.store["store_id"]
	related := v.where("storerel", "store_id", store).with("streltyp_id", "-13").with("state", "1").column("relatedstore_id")
	centres := v.where("shparrange", "store_id", store).column("ffmcenter_id")
	return v.where("inventory", "catentry_id", entry).filter(func(r row) bool {
		return r["store_id"] == store || slices.Contains(related, r["store_id"]) && (centres == nil || slices.Contains(centres, r["ffmcenter_id"]))
	})
}

func (v *view) inventories(entry string) object {
	sums := amounts{}
	for _, stock := range v.stock(entry) {
		if quantity, ok := stock.decimal("quantity"); ok {
			sums[stock["ffmcenter_id"]] = sums[stock["ffmcenter_id"]].Add(quantity)
			sums["total"] = sums["total"].Add(quantity)
		}
	}
	inventories := object{}
	for centre, quantity := range sums.object() {
		inventories[centre] = object{"quantity": quantity}
	}
	return inventories
}

func (v *view) stockedAt(entry string) []string {
	stock, components := v.stock(entry), v.children(entry).filter(isComponent).column(child)
	if kind := v.entryType(entry); len(stock) > 0 || len(components) == 0 || kind != "bundle" && kind != "package" {
		return centresOf(stock)
	}
	return slices.DeleteFunc(centresOf(v.stock(components[0])), func(centre string) bool {
		return slices.ContainsFunc(components, func(component string) bool { return !slices.Contains(centresOf(v.stock(component)), centre) })
	})
}

func centresOf(stock rows) []string {
	return stock.filter(func(r row) bool {
		quantity, _ := strconv.ParseFloat(r["quantity"], 64)
		flags, _ := strconv.Atoi(r["inventoryflags"])
		return quantity > 0 || flags&2 != 0 || flags&4 != 0
	}).by("ffmcenter_id").distinct("ffmcenter_id").column("ffmcenter_id")
}
