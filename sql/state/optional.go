package state

import (
	"context"

	"tidelta/sql"
)

// OptionalParts returns the optional columns that the indexes are built from. They are not known
// before the first SetOptionalParts.
func OptionalParts(ctx context.Context, db *sql.DB) (parts []string, known bool, err error) {
	parts, err = sql.Value[[]string](ctx, db, query("optional/read"))
	return parts, parts != nil, err
}

// SetOptionalParts records them.
func SetOptionalParts(ctx context.Context, db *sql.DB, parts []string) error {
	return db.Do(ctx, query("optional/record"), append([]string{}, parts...))
}
