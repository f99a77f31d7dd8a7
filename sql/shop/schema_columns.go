package shop

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// realColumn is a column as the database has it.
type realColumn struct {
	name, sqlType    string
	category         string // pg_type.typcategory
	notNull, granted bool
}

// servesAsIs lists, by declared type, the real ones that need no cast. A cast would hide a column's index.
var servesAsIs = map[string][]string{
	"integer":   {"smallint", "integer", "bigint"},
	"float":     {"double precision"},
	"timestamp": {"timestamp without time zone", "timestamp with time zone"},
	"text":      {"character varying"},
}

// as returns an expression that gives the column the declared type, or "" if none can.
func (r realColumn) as(c Column) string {
	const number, text, boolean, enum = "N", "S", "B", "E"
	value := quote(r.name)
	switch {
	case c.Type == "text" && r.category == text && !c.Padded:
		return "rtrim(" + value + ")"
	case r.sqlType == c.Type || slices.Contains(servesAsIs[c.Type], r.sqlType):
		return value
	case c.Type == "timestamp":
		if r.sqlType != "date" {
			return ""
		}
	case r.category == boolean:
		value += "::integer"
	case r.sqlType == "real": // a direct cast would make 1.85 into 1.850000023
		value += "::text::numeric"
	case r.sqlType == "money":
		value += "::numeric"
	case r.category != number && (c.Type != "text" || r.category != text && r.category != enum):
		return ""
	}
	return value + "::" + c.Type
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// Select returns a query that gives the declared columns, types and rows. It reads from Relation,
// or from anything else that has its columns, such as a trigger's transition table.
func (f Found) Select(from string) string {
	var values, conditions []string
	for _, c := range f.Columns() {
		actual := f.real[c.Name]
		value := actual.as(c)
		if c.Optional && !actual.granted {
			value, actual.notNull = "NULL::"+c.Type, false
		}
		switch {
		case value == "": // the queries that need it fail, and Faults says why
			continue
		case actual.notNull:
		case c.Default != "":
			value = "coalesce(" + value + ", " + c.Default + ")"
		case c.Required:
			conditions = append(conditions, value+" IS NOT NULL")
		}
		values = append(values, value+" AS "+quote(c.Name))
	}
	text := "SELECT " + strings.Join(values, ", ")
	if f.Optional && !f.Readable {
		return text + " WHERE false"
	}
	return text + " FROM " + from + " WHERE " + cmp.Or(strings.Join(conditions, " AND "), "true")
}
