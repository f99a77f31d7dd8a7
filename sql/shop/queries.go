// Package shop reads the Commerce tables. It writes nothing.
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
