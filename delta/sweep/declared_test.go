package sweep

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tidelta/sql/shop"
)

// Declaring a table in shop.Tables must be enough to have it captured and swept.
func TestEveryDeclaredColumnIsCapturedAndEveryTableSwept(t *testing.T) {
	literal := func(column shop.Column, digit int) string {
		if column.Type == "timestamp" {
			return fmt.Sprintf("'200%d-01-01'", digit)
		}
		return fmt.Sprintf("'%d'", digit)
	}
	// The set-up replaces each table with a copy that has no constraints and at least one row.
	var setUp, deleteAll string
	for _, table := range shop.Tables {
		var names, values []string
		for _, column := range table.Columns() {
			names = append(names, column.Name)
			values = append(values, literal(column, 1))
		}
		setUp += fmt.Sprintf(`CREATE TABLE copy AS TABLE %[1]s; DROP TABLE %[1]s CASCADE; ALTER TABLE copy RENAME TO %[1]s;
			INSERT INTO %[1]s (%[2]s) VALUES (%[3]s);`, table.Name, strings.Join(names, ", "), strings.Join(values, ", "))
		deleteAll += "DELETE FROM " + table.Name + ";"
	}
	s := newShop(t, setUp)
	s.install()

	for _, table := range shop.Tables {
		for _, column := range table.Columns() {
			s.Exec(fmt.Sprintf("BEGIN; UPDATE %s SET %s = %s", table.Name, column.Name, literal(column, 2)))
			if s.Int("SELECT count(*) FROM tidelta.outbox WHERE split_part(changed, '.', 1) = $1", table.Name) == 0 {
				t.Errorf("a change to %s.%s is not captured", table.Name, column.Name)
			}
			s.Exec("ROLLBACK")
		}
	}

	s.Exec(unseen(deleteAll))
	s.sweepAll()
	reports := s.publish()
	for _, table := range shop.Tables {
		if !slices.ContainsFunc(reports, func(report string) bool { return strings.HasPrefix(report, "sweep "+table.Name+" ") }) {
			t.Errorf("the sweep does not report the rows that have left %s", table.Name)
		}
	}
}
