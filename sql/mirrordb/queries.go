// Package mirrordb has the queries of a mirror: tidelta's own database, with a copy of the shop's Commerce tables.
//
//	tables.go    creates and describes the tables
//	writer.go    writes rows, and reports their keys
//	progress.go  the mirror's progress, which is committed together with the rows
//	due.go       the requests that are due to be sent to the Debezium connector
//	status.go    what `tidelta status` says about the mirror
package mirrordb

import (
	"embed"
	"text/template"

	"tidelta/sql"
	"tidelta/sql/changes"
)

//go:embed queries
var queryFiles embed.FS

// Queries is the package's SQL.
var Queries = sql.Load(queryFiles, changes.Queries, template.FuncMap{
	"add":    func(a, b int) int { return a + b },
	"unsent": func() string { return Unsent },
})

var query = Queries.Get
