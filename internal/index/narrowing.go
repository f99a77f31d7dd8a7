package index

import (
	"slices"

	"tidelta/sql/shop"
)

// tablesOtherThan gives the dependents.Step.Unless of a step that is needed only after a change to a few tables.
func tablesOtherThan(names ...string) []string {
	return slices.DeleteFunc(shop.TableNames(), func(name string) bool { return slices.Contains(names, name) })
}
