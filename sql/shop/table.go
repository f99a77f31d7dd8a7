package shop

import (
	"context"
	"slices"
	"strings"

	"tidelta/sql"
)

// Table is a Commerce table that documents are built from.
type Table struct {
	Name    string
	Key     []Column // its primary key
	Values  []Column // the other columns that we use
	Reports []Report
	Small   bool // small enough to be watched for changes without capture
}

// Column is a column, and the SQL type that Commerce gives it.
type Column struct{ Name, Type string }

// Columns lists all that we use of the table.
func (t Table) Columns() []Column { return slices.Concat(t.Key, t.Values) }

// columns reads lines of "name:type name:type".
func columns(lines ...string) (all []Column) {
	for _, field := range strings.Fields(strings.Join(lines, " ")) {
		name, sqlType, _ := strings.Cut(field, ":")
		all = append(all, Column{name, sqlType})
	}
	return all
}

// Report says what a changed row reports to the outbox.
type Report struct {
	Subject Subject
	Key     string // an expression over the row; a NULL reports nothing
}

// Subject says what the keys of an outbox row are keys of. Each index type is a subject. Any other
// subject has a query in changes/queries/resolve.sql that leads from its keys to index types or stores.
type Subject string

const (
	SubjectEntry     Subject = "product"
	SubjectCategory  Subject = "category"
	SubjectAttribute Subject = "attribute"
	SubjectCatalog   Subject = "catalog"

	// SubjectRebuild is what a subject resolves to when whole stores depend on it.
	SubjectRebuild Subject = "rebuild"
)

// seoKey reads the id in a SEOURL row, which is text and may be anything.
func seoKey(token string) string {
	return `CASE WHEN tokenname = '` + token + `' AND tokenvalue ~ '^-?[0-9]{1,19}$'` +
		` THEN CASE WHEN abs(tokenvalue::numeric) <= 9223372036854775807 THEN tokenvalue::bigint END END`
}

// TableNames names each of Tables.
func TableNames() (names []string) {
	for _, table := range Tables {
		names = append(names, table.Name)
	}
	return names
}

// DeltaTable is a table in which the shop reports changes. Each statement touches only one, so
// that we never hold one while waiting for the other.
type DeltaTable struct {
	Name, Column string
	Subject      Subject
}

// DeltaTables lists the shop's two.
var DeltaTables = []DeltaTable{
	{"ti_delta_catentry", "catentry_id", SubjectEntry},
	{"ti_delta_catgroup", "catgroup_id", SubjectCategory},
}

// Columns lists all that we use of the table.
func (t DeltaTable) Columns() []Column {
	return columns("mastercatalog_id:bigint", t.Column+":bigint", "action:text lastupdate:timestamp")
}

// Open prepares a pool whose snapshots cover Tables.
func Open(ctx context.Context, config sql.Config) (*sql.DB, error) {
	config.Tables = TableNames()
	return sql.Open(ctx, config)
}
