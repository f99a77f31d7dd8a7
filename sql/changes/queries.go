// Package changes holds the queries on the way from a change to an event: the delta tables, capture,
// the sweep, the outbox, and the links along which a change widens.
package changes

import (
	"embed"
	"strings"

	"tidelta/sql"
	"tidelta/sql/shop"
)

//go:embed queries
var queryFiles embed.FS

// Queries is the package's SQL.
var Queries = sql.Load(queryFiles, shop.Queries, nil)

var query = Queries.Get

// queryIn finds a query in a file, unless its name has a file of its own, as "url/of_entries" does.
func queryIn(file, name string) sql.Query {
	if strings.Contains(name, "/") {
		return query(name)
	}
	return query(file + "/" + name)
}
