package mirrordb

import (
	"context"

	"tidelta/sql"
	"tidelta/sql/state"
)

// The mirror answers two requests: `wait` asks it to catch up with the source, and `mirror refresh` to copy every row.
const (
	CatchUp state.Loop = "mirror"
	Refresh state.Loop = "refresh"
)

// Due has the numbers of the latest requests and answers, which decide the next signal to the connector.
type Due struct {
	WaitAsked, WaitAnswered       int64
	RefreshAsked, RefreshAnswered int64
	FirstWanted, LastWanted       int64 // see Writer.Want; 0 if no row is wanted
}

// ReadDue reads the open requests. It is cheap enough to call ten times a second.
func ReadDue(ctx context.Context, db *sql.DB) (Due, error) {
	return sql.Row[Due](ctx, db, query("status/due"))
}

// Wanted lists the rows of one table that the connector must send again: see Writer.Want.
type Wanted struct {
	Table   string
	Keys    []int64 // values of the primary key's first column; nil for the whole table
	Through int64   // the number of the newest of these rows
}

// ReadWanted returns the rows that have waited longest. If there are over maxKeys, the whole table is wanted.
func ReadWanted(ctx context.Context, db *sql.DB, maxKeys int) (Wanted, error) {
	return sql.Row[Wanted](ctx, db, query("status/wanted"), maxKeys)
}

// ForgetWanted records that the connector has sent the wanted rows.
func ForgetWanted(ctx context.Context, db *sql.DB, wanted Wanted) error {
	return db.Do(ctx, query("status/fetched"), wanted.Table, wanted.Through)
}
