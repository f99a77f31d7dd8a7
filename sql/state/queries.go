// Package state stores what tidelta knows about its own work.
//
//	installation.go  instances.go  leader_lock.go  barrier.go  who is running
//	targets.go  runs.go  report.go  healing.go  the indexes and their rebuilds
//	batch.go  ledger.go  dead_letters.go  what a consumer reads and records
//	brake.go  harm.go  harmed.go  held stores and recent harm
//	history.go  things.go  notices.go  what operators see
//	attachments.go  pushed.go  content that is not in the Commerce tables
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
