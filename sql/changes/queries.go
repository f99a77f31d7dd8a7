// Package changes has the queries that lead from a changed row to an event.
//
//	deltas.go      the delta tables and the second look
//	tracked.go     the tables that capture.go and sweep.go watch
//	receipts.go    rechecks of ids that may have been read in a temporary state
//	outbox.go      the reports that wait for Kafka
//	dependents.go  finds the dependents of a change
//	links.go       the links, alarms and digests that documents were built from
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

// queryIn finds a query by its name in the file, or by a full name such as "url/of_entries".
func queryIn(file, name string) sql.Query {
	if strings.Contains(name, "/") {
		return query(name)
	}
	return query(file + "/" + name)
}
