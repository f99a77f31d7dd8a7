package rules_test

import (
	"slices"
	"testing"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/shop"
)

// When only a category's detail columns (shop.Table.Details) change, its entries are not indexed again. So no product
// document may use those columns.
func TestNoEntryContainsACategorysDetails(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	entries := func() (built documents) {
		s.read(t, func(r reading) { built = r.build(together, index.Product) })
		return built
	}
	before := entries()
	table := shop.Tables[slices.IndexFunc(shop.Tables, func(t shop.Table) bool { return t.Name == "catgrpdesc" })]
	for _, column := range table.Details {
		s.Exec("UPDATE catgrpdesc SET " + column + " = 'changed'")
	}
	requireSameBytes(t, before, entries())
}
