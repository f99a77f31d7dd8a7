package shop

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
)

// Match is an entry or a category as a person would recognise it.
type Match struct {
	Kind       event.Kind `json:"kind"`
	ID         int64      `json:"id,string"`
	Identifier string     `json:"identifier"` // an entry's is its part number
	Name       string     `json:"name"`
}

// Titles returns what shoppers read as the names of some ids: in a language if they have it, else in another.
// It uses the query of the kind's name in title.sql.
func Titles(ctx context.Context, from sql.Reader, kind event.Kind, ids []int64, language int64) (map[int64]string, error) {
	rows, err := sql.Rows[Named](ctx, from, query("title/"+string(kind)), ids, language)
	titles := map[int64]string{}
	for _, row := range rows {
		titles[row.ID] = row.Name
	}
	return titles, err
}

// fewNames is how many part numbers, identifiers and names can be read through at every keystroke.
const fewNames = 50_000

// HasFewNames reports whether the shop is small enough for a search through its tables of names.
func HasFewNames(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db, query("title/few"), fewNames)
}

// Containing finds the entries and categories, or only those of a kind, that have some text in their
// identifier or name, in any case. It may read through their tables.
func Containing(ctx context.Context, db *sql.DB, kind event.Kind, text string, limit int) ([]Match, error) {
	return sql.Rows[Match](ctx, db, query("title/containing"), text, kind, limit)
}
