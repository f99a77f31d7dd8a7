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

// Due has the sequence numbers of the latest requests to the mirror, and of its answers.
type Due struct {
	WaitAsked, WaitAnswered       int64
	RefreshAsked, RefreshAnswered int64
	FirstWanted, LastWanted       int64 // the range of ids that Writer.Want has stored, or 0
}

// ReadDue reads the open requests. It is cheap enough to call ten times a second.
func ReadDue(ctx context.Context, db *sql.DB) (Due, error) {
	return sql.Row[Due](ctx, db, query("status/due"))
}

// Wanted lists the rows of one table that the connector must send again: see Writer.Want.
type Wanted struct {
	Table   string
	Keys    []int64 // values of the primary key's first column; nil for the whole table
	Through int64   // the id of the newest request for these rows
}

// ReadWanted returns the oldest rows to be resent. Over maxKeys, it returns their whole table.
func ReadWanted(ctx context.Context, db *sql.DB, maxKeys int) (Wanted, error) {
	return sql.Row[Wanted](ctx, db, query("status/wanted"), maxKeys)
}

// ForgetWanted records that the connector has resent the rows.
func ForgetWanted(ctx context.Context, db *sql.DB, wanted Wanted) error {
	return db.Do(ctx, query("status/fetched"), wanted.Table, wanted.Through)
}
