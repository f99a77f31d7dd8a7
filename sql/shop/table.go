package shop

import (
	"slices"
	"strings"
)

// Table declares a Commerce table that documents are built from. Schema makes queries see the table as declared.
type Table struct {
	Name   string
	Key    []Column // the primary key
	Values []Column // the other columns that tidelta reads
	// Optional tables count as empty where they are absent or not granted.
	Optional bool
	// OptionalValues count as NULL where they are absent or not granted.
	OptionalValues []Column
	// Lookups names the columns by which a batch finds rows. Each needs an index; "a,b" is one index, in either order.
	Lookups string
	Reports []Report
	// Details are columns that few documents contain. A change to only these is reported as "<table>.details", so that fewer
	// dependents are rebuilt.
	Details []string
	// Cascades names the subject in Reports whose deletion cascades to the rows that refer to it. Its dependents can then not be
	// found, so a delete that capture missed rebuilds every store.
	Cascades Subject
	// Small tables have few rows in most shops. The sweep scans them often, and at each `tidelta wait`.
	Small bool
}

// Column declares a column as our queries see it. Text is trimmed of trailing spaces.
type Column struct {
	Name, Type string
	Default    string // the SQL value that replaces a NULL, if any
	Required   bool   // rows are left out if this column is NULL
	Optional   bool   // see Table.OptionalValues
	Padded     bool   // the text is not trimmed, so that lookups can use its index
}

// Columns lists every column that tidelta reads.
func (t Table) Columns() []Column {
	all := slices.Concat(t.Key, t.Values, t.OptionalValues)
	for i := range all {
		all[i].Required = all[i].Required || i < len(t.Key)
		all[i].Optional = t.Optional || i >= len(t.Key)+len(t.Values)
	}
	return all
}

// columns parses lines of "name:type name:type". After the type, "=0" gives a Default and "!" makes the column Required. The
// type "padded" stands for Padded text.
func columns(lines ...string) (all []Column) {
	for field := range strings.FieldsSeq(strings.Join(lines, " ")) {
		var c Column
		field, c.Required = strings.CutSuffix(field, "!")
		field, c.Default, _ = strings.Cut(field, "=")
		c.Name, c.Type, _ = strings.Cut(field, ":")
		if c.Type == "padded" {
			c.Type, c.Padded = "text", true
		}
		all = append(all, c)
	}
	return all
}

// Report says which subject and key a changed row puts in the outbox.
type Report struct {
	Subject Subject
	Key     string // an SQL expression over the row; a NULL reports nothing
}

// Subject says what the keys of an outbox row identify: the ids of an index type, or other keys that a query in
// sql/changes/queries/resolve.sql turns into such ids or into stores to rebuild.
type Subject string

const (
	SubjectEntry     Subject = "product"
	SubjectCategory  Subject = "category"
	SubjectAttribute Subject = "attribute"
	SubjectCatalog   Subject = "catalog"

	// SubjectRebuild's keys are stores whose indexes must be rebuilt. "rebuild.<kind>" rebuilds only one index type.
	SubjectRebuild Subject = "rebuild"
)

// seoKey returns SQL that reads the id from a SEOURL row of one token. The column is text, and may not be a number.
func seoKey(token string) string {
	return `CASE WHEN rtrim(tokenname) = '` + token + `' AND tokenvalue ~ '^-?[0-9]{1,19} *$'` +
		` THEN CASE WHEN abs(tokenvalue::numeric) <= 9223372036854775807 THEN tokenvalue::bigint END END`
}

// TableNames lists the names of Tables.
func TableNames() (names []string) {
	for _, table := range Tables {
		names = append(names, table.Name)
	}
	return names
}

// DeltaTable is a table in which the shop reports changes. Each statement touches only one delta table, so that tidelta
// never holds a lock on one while waiting for the other.
type DeltaTable struct {
	Name, Column string
	Subject      Subject
}

// DeltaTables lists the delta tables of entries and of categories.
var DeltaTables = []DeltaTable{
	{"ti_delta_catentry", "catentry_id", SubjectEntry},
	{"ti_delta_catgroup", "catgroup_id", SubjectCategory},
}

// Columns lists every column that tidelta reads.
func (t DeltaTable) Columns() []Column {
	return columns("mastercatalog_id:bigint", t.Column+":bigint", "action:text lastupdate:timestamp")
}
