package shop

import (
	"slices"
	"strings"
)

// Table is a Commerce table that documents are built from. Queries see it as it is declared here,
// however the database has it: see Schema.
type Table struct {
	Name   string
	Key    []Column // its primary key
	Values []Column // the other columns that we use
	// Optional is set if the table counts as empty where it is absent or not granted.
	Optional bool
	// OptionalValues count as NULL where they are absent or not granted.
	OptionalValues []Column
	// Lookups are the columns by which a batch finds its rows. Each needs an index, in which "a,b" may have any order.
	Lookups []string
	Reports []Report
	// Details are columns that fewer documents hold than the rest. A change to them alone is reported
	// as "<table>.details", which some steps of widening leave out.
	Details []string
	// Cascades is set, to the subject of one of Reports, if deleting such a key also deletes the rows that say
	// who used it. Its users can then not be found, so a delete that capture has not seen rebuilds every store.
	Cascades Subject
	// Small is set if it has few rows in most shops. The sweep then reads it often, and for every `wait`.
	Small bool
}

// Column is a column as our queries see it. Text has no trailing spaces.
type Column struct {
	Name, Type string
	Default    string // what a NULL is read as, in SQL; empty: as NULL
	Required   bool   // a row in which it is NULL is left out
	Optional   bool   // see Table.OptionalValues
	Padded     bool   // text that is not trimmed, because lookups need its index
}

// Columns lists all that we use of the table.
func (t Table) Columns() []Column {
	all := slices.Concat(t.Key, t.Values, t.OptionalValues)
	for i := range all {
		all[i].Required = all[i].Required || i < len(t.Key)
		all[i].Optional = t.Optional || i >= len(t.Key)+len(t.Values)
	}
	return all
}

// columns reads lines of "name:type name:type". After the type, "=0" gives a Default and "!" makes
// the column Required. The type "padded" is text that is Padded.
func columns(lines ...string) (all []Column) {
	for field := range strings.FieldsSeq(strings.Join(lines, " ")) {
		var c Column
		field, c.Required = strings.CutSuffix(field, "!")
		field, c.Default, _ = strings.Cut(field, "=")
		if c.Name, c.Type, _ = strings.Cut(field, ":"); c.Type == "padded" {
			c.Type, c.Padded = "text", true
		}
		all = append(all, c)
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

	// SubjectRebuild is what a subject resolves to when whole stores depend on it. With a dot and
	// an index type after it, only their indexes of that type do.
	SubjectRebuild Subject = "rebuild"
)

// seoKey reads the id in a SEOURL row, which is text and may be anything.
func seoKey(token string) string {
	return `CASE WHEN rtrim(tokenname) = '` + token + `' AND tokenvalue ~ '^-?[0-9]{1,19} *$'` +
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
