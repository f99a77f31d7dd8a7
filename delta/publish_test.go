package delta

import (
	"slices"
	"testing"

	"tidelta/sql/shop"
)

func TestEverySubjectThatATableReportsIsKnown(t *testing.T) {
	for _, table := range shop.Tables {
		for _, report := range table.Reports {
			if !slices.Contains(knownSubjects(), report.Subject) {
				t.Errorf("%s reports %s, which is no index type and has no query in resolve.sql", table.Name, report.Subject)
			}
		}
	}
}
