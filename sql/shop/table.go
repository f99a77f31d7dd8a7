package shop

import (
	"slices"
	"strings"
)

// Table declares a Commerce table that documents are built from. The type Schema adapts the real table to this declaration.
type Table struct {
	Name   string
	Key    []Column // the primary key
	Values []Column // the other columns that tidelta reads
	// Optional is set if the table may be missing or unreadable. It is then treated as empty.
	Optional bool
	// OptionalValues are columns that may be missing or unreadable. They are then treated as NULL.
	OptionalValues []Column
	// Lookups lists the columns by which tidelta looks up rows, separated by spaces. Each needs a database index. "a,b" means one
	// index on both columns, in either order.
	Lookups string
	Reports []Report
	// Details lists columns that appear in few dependents. If only these columns change, the change is reported as "<table>.details",
	// so that fewer dependents are rebuilt.
	Details []string
	// Cascades is set if deleting a row also deletes the rows that refer to it. It is the Subject of the Report whose Key
	// identifies the deleted row. The affected documents cannot be found after such a delete. So if capture missed the delete,
	// the sweep rebuilds every store.
	Cascades Subject
	// Small is set if the table has few rows in most shops. The sweep scans such tables often, and at each `tidelta wait`.
	Small bool
}

// Column declares a column as our queries see it. Text is trimmed of trailing spaces.
type Column struct {
	Name, Type string
	Default    string // the SQL value that replaces a NULL, if any
	Required   bool   // queries skip the rows in which this column is NULL
	Optional   bool   // see Table.OptionalValues
	Padded     bool   // trailing spaces are kept, because trimming would keep queries from using the column's index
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

// columns parses column declarations such as "id:bigint price:numeric! published:integer=0". The suffix "=0" sets Default, and
// "!" sets Required. The type "padded" means text with Padded set.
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

// Report says what to write to the outbox when a row changes: a key taken from the row, and what the key identifies.
type Report struct {
	Subject Subject
	Key     string // an SQL expression on the changed row; if it is NULL, nothing is reported
}

// Subject says what the keys of an outbox row identify. They are either ids of an index type, such as "product", or other keys,
// such as "offer". The queries in sql/changes/queries/resolve.sql turn other keys into ids to index or stores to rebuild.
type Subject string

const (
	SubjectEntry     Subject = "product"
	SubjectCategory  Subject = "category"
	SubjectAttribute Subject = "attribute"
	SubjectCatalog   Subject = "catalog"

	// SubjectRebuild means that the keys are stores to rebuild. "rebuild.<kind>" rebuilds only one index type.
	SubjectRebuild Subject = "rebuild"
)

// seoKey returns SQL that reads the text in SEOURL.TOKENVALUE as an id. It gives NULL for other text, or if TOKENNAME != token.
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

// DeltaTable is a table in which the shop reports changes. Each of tidelta's statements touches only one delta table, so that
// tidelta never keeps locks in one delta table while it waits for a lock in the other.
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
