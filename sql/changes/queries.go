// Package changes holds the queries on the way from a change to an event: the delta tables, capture,
// the outbox, and the links along which a change widens.
package changes

import (
	"embed"

	"tidelta/sql"
	"tidelta/sql/shop"
)

//go:embed queries
var queryFiles embed.FS

// Queries is the package's SQL.
var Queries = sql.Load(queryFiles, shop.Queries, nil)

var query = Queries.Get
