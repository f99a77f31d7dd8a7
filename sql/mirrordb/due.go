package mirrordb

import (
	"context"

	"tidelta/sql"
	"tidelta/sql/state"
)

// The mirror answers two kinds of request.
// `tidelta wait` asks it to catch up with the source database, and `tidelta mirror refresh` asks it to copy every row again.
const (
	CatchUp state.Loop = "mirror"
	Refresh state.Loop = "refresh"
)

// Due says which requests the mirror has yet to answer. Requests are numbered, so one is open while Asked exceeds Answered.
type Due struct {
	WaitAsked, WaitAnswered       int64
	RefreshAsked, RefreshAnswered int64
	FirstWanted, LastWanted       int64 // the lowest and highest id of the open requests to resend rows (Writer.Want), or 0
}

// ReadDue reads which requests the mirror has yet to answer. It is cheap enough to call ten times a second.
func ReadDue(ctx context.Context, db *sql.DB) (Due, error) {
	return sql.Row[Due](ctx, db, query("status/due"))
}

// Wanted lists the rows of one table that the connector must send again: see Writer.Want.
type Wanted struct {
	Table   string
	Keys    []int64 // values of the primary key's first column; nil for the whole table
	Through int64   // the highest id among the stored requests that asked for these rows
}

// ReadWanted returns the rows that the connector must resend, for the table that has waited longest.
// If more than maxKeys keys are wanted, the result names the whole table instead.
func ReadWanted(ctx context.Context, db *sql.DB, maxKeys int) (Wanted, error) {
	return sql.Row[Wanted](ctx, db, query("status/wanted"), maxKeys)
}

// ForgetWanted records that the connector has resent the rows.
func ForgetWanted(ctx context.Context, db *sql.DB, wanted Wanted) error {
	return db.Do(ctx, query("status/fetched"), wanted.Table, wanted.Through)
}
