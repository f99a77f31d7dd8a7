package shop

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
)

// Match is an entry or category that a search by name found.
type Match struct {
	Kind       event.Kind `json:"kind"`
	ID         int64      `json:"id,string"`
	Identifier string     `json:"identifier"` // for an entry, the part number
	Name       string     `json:"name"`
}

// Titles returns the display name of each id, in the given language if possible. title.sql must have a query for the kind.
func Titles(ctx context.Context, from sql.Reader, kind event.Kind, ids []int64, language int64) (map[int64]string, error) {
	rows, err := sql.Rows[Named](ctx, from, query("title/"+string(kind)), ids, language)
	titles := map[int64]string{}
	for _, row := range rows {
		titles[row.ID] = row.Name
	}
	return titles, err
}

// fewNames is the most names that a shop may have for the console to search them in the database on every keystroke.
const fewNames = 50_000

// HasFewNames reports whether the shop is small enough to search its names in the database.
func HasFewNames(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db, query("title/few"), fewNames)
}

// Containing scans for entries and categories whose identifier or name contains text, ignoring case. An empty kind means both.
func Containing(ctx context.Context, db *sql.DB, kind event.Kind, text string, limit int) ([]Match, error) {
	return sql.Rows[Match](ctx, db, query("title/containing"), text, kind, limit)
}
