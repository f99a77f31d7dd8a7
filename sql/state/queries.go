// Package state keeps what tidelta knows of its own work: runs, targets, dead letters, history and more.
package state

import (
	"embed"

	"tidelta/sql"
	"tidelta/sql/changes"
)

//go:embed queries
var queryFiles embed.FS

// Queries is the package's SQL.
var Queries = sql.Load(queryFiles, changes.Queries, nil)

var query = Queries.Get
