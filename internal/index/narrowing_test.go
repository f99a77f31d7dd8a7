package index

import (
	"slices"
	"testing"

	"tidelta/sql/shop"
)

func TestStepsRuleOutOnlyChangesThatAreReported(t *testing.T) {
	var reported []string
	for _, table := range shop.Tables {
		reported = append(reported, table.Name)
		if table.Details != nil {
			reported = append(reported, table.Name+".details")
		}
		for _, detail := range table.Details {
			if !slices.ContainsFunc(table.Values, func(c shop.Column) bool { return c.Name == detail }) {
				t.Errorf("%s has no value %s", table.Name, detail)
			}
		}
	}
	for _, kind := range Types {
		for _, step := range kind.Dependents {
			for _, changed := range step.Unless {
				if !slices.Contains(reported, changed) {
					t.Errorf("the step %s rules out %s, which nothing reports", step.Relation, changed)
				}
			}
		}
	}
}
