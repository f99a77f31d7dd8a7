package index

import (
	"slices"

	"tidelta/sql/shop"
)

// tablesOtherThan builds Step.Unless for a step that is needed only after a change to the named tables.
func tablesOtherThan(names ...string) []string {
	return slices.DeleteFunc(shop.TableNames(), func(name string) bool { return slices.Contains(names, name) })
}
