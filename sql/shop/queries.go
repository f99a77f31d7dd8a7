// Package shop reads the Commerce tables, and writes nothing. In reading order:
//
//   - table.go and tables*.go declare the tables and columns, and which ids to report when each changes.
//   - schema*.go read the tables' actual definitions from the database, and adapt the queries to them.
//   - ids.go lists the ids of an index type. Each type's file, such as product.go, reads the rows for its documents.
//   - custom*.go run and check a shop's own queries.
//   - shown.go, titles.go, totals.go and doctor.go serve dead letters, the console, reports and `doctor`.
package shop

import (
	"embed"
	"strings"
	"text/template"

	"tidelta/sql"
)

//go:embed queries
var queryFiles embed.FS

// Queries is the package's SQL.
var Queries = sql.Load(queryFiles, nil, template.FuncMap{
	"idIn":       idIn,
	"tables":     func() []Table { return Tables },
	"tableNames": func() string { return strings.Join(TableNames(), ", ") },
})

var query = Queries.Get

func collect[T any](r *sql.Reads, into *[]T, name string, args ...any) {
	sql.Collect(r, into, query(name), args...)
}
