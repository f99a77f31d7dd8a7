// Package mirrordb holds the queries of a mirror: a database of tidelta's own, into which it copies
// the Commerce tables of another.
package mirrordb

import (
	"embed"
	"text/template"

	"tidelta/sql"
)

//go:embed queries
var queryFiles embed.FS

// Queries is the package's SQL.
var Queries = sql.Load(queryFiles, nil, template.FuncMap{
	"add":    func(a, b int) int { return a + b },
	"unsent": func() string { return Unsent },
})

var query = Queries.Get
