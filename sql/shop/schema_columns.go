package shop

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// realColumn is a column and its table, as PostgreSQL's system catalog describes them.
type realColumn struct {
	Table, Relation, Kind          string
	Name, Type                     string
	Category                       string // pg_type.typcategory
	NotNull, Granted, GrantedWhole bool
}

// servesAsIs maps each declared type to the actual types that need no cast. A cast keeps PostgreSQL from using an index.
var servesAsIs = map[string][]string{
	"integer":   {"smallint", "integer", "bigint"},
	"float":     {"double precision"},
	"timestamp": {"timestamp without time zone", "timestamp with time zone"},
	"text":      {"character varying"},
}

// as returns SQL that converts the actual column to the type declared in c, or "" if that is impossible.
func (r realColumn) as(c Column) string {
	const number, text, boolean, enum = "N", "S", "B", "E"
	value := quote(r.Name)
	switch {
	case c.Type == "text" && r.Category == text && !c.Padded:
		return "rtrim(" + value + ")"
	case r.Type == c.Type || slices.Contains(servesAsIs[c.Type], r.Type):
		return value
	case c.Type == "timestamp":
		if r.Type != "date" {
			return ""
		}
	case r.Category == boolean:
		value += "::integer"
	case r.Type == "real": // a direct cast would turn 1.85 into 1.850000023
		value += "::text::numeric"
	case r.Type == "money":
		value += "::numeric"
	case r.Category != number && (c.Type != "text" || r.Category != text && r.Category != enum):
		return ""
	}
	return value + "::" + c.Type
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// Select returns a query that reads the table with the column types that tidelta declares, whatever the real types are.
// `from` is f.Relation, or a relation with the same columns, such as a trigger's transition table.
func (f Found) Select(from string) string {
	var values, conditions []string
	for _, c := range f.Columns() {
		actual := f.real[c.Name]
		value := actual.as(c)
		if c.Optional && !actual.Granted {
			value, actual.NotNull = "NULL::"+c.Type, false
		}
		switch {
		case value == "": // queries that need this column will fail, and Faults says why
			continue
		case actual.NotNull:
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
