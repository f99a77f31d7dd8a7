package index

import (
	"slices"

	"tidelta/sql/shop"
)

// tablesOtherThan is the dependents.Step.Unless of a step that only a few tables can reach anything by.
func tablesOtherThan(names ...string) []string {
	return slices.DeleteFunc(shop.TableNames(), func(name string) bool { return slices.Contains(names, name) })
}
