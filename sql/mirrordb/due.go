package mirrordb

import (
	"context"

	"tidelta/sql"
	"tidelta/sql/state"
)

// The requests that the mirror answers: of `wait`, to catch up with the source, and of `mirror refresh`.
const (
	CatchUp state.Loop = "mirror"
	Refresh state.Loop = "refresh"
)

// Due is what the connector may have to be asked for.
type Due struct {
	WaitAsked, WaitAnswered       int64
	RefreshAsked, RefreshAnswered int64
	// The numbers of the oldest and the newest wanted row, or 0 if none is wanted.
	FirstWanted, LastWanted int64
}

// ReadDue is cheap enough to call ten times a second.
func ReadDue(ctx context.Context, db *sql.DB) (Due, error) {
	return sql.Row[Due](ctx, db, query("status/due"))
}

// Wanted is the rows of one table that Writer.Want has noted.
type Wanted struct {
	Table   string
	Keys    []int64 // values of the first column of its key; nil: the whole table
	Through int64   // the number of the newest
}

// ReadWanted returns the rows that have waited longest. Past maxKeys, it wants their whole table.
func ReadWanted(ctx context.Context, db *sql.DB, maxKeys int) (Wanted, error) {
	return sql.Row[Wanted](ctx, db, query("status/wanted"), maxKeys)
}

// ForgetWanted removes the notes of wanted rows that the connector has now sent.
func ForgetWanted(ctx context.Context, db *sql.DB, wanted Wanted) error {
	return db.Do(ctx, query("status/fetched"), wanted.Table, wanted.Through)
}
