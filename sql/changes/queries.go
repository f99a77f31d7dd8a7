// Package changes has the queries that lead from a changed row to an event.
//
//	deltas.go      the delta tables and the second look
//	tracked.go     the tables that capture.go and sweep.go watch
//	receipts.go    reindexes ids whose rows may have changed and changed back unnoticed
//	outbox.go      the reported changes that Kafka does not have yet
//	dependents.go  finds the dependents of a change
//	links.go       the parent-child links, start and end times, and price rules that documents depend on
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

// queryIn returns the named query from the given SQL file. If name includes a file, as "url/of_entries" does, that file is used.
func queryIn(file, name string) sql.Query {
	if strings.Contains(name, "/") {
		return query(name)
	}
	return query(file + "/" + name)
}

func anyRows(changed int64, err error) (bool, error) { return changed > 0, err }
