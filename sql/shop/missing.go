package shop

import (
	"context"
	"fmt"
	"strings"

	"tidelta/internal/retry"
	"tidelta/sql"
)

// MissingTables lists the Commerce tables that tidelta needs and cannot find.
func MissingTables(ctx context.Context, db *sql.DB) ([]string, error) {
	needed := TableNames()
	for _, table := range DeltaTables {
		needed = append(needed, table.Name)
	}
	return sql.Values[string](ctx, db, query("doctor/missing_tables"), needed)
}

// RequireTables fails fatally, saying what to do, if any is missing.
func RequireTables(ctx context.Context, db *sql.DB) error {
	const named = 3
	tables, err := MissingTables(ctx, db)
	if err != nil || len(tables) == 0 {
		return err
	}
	list := strings.Join(tables[:min(len(tables), named)], ", ")
	if len(tables) > named {
		list += fmt.Sprintf(" and %d more", len(tables)-named)
	}
	return retry.Fatal(fmt.Errorf("the database has no table %s: check that TIDELTA_DATABASE_URL names the Commerce database, and TIDELTA_DATABASE_SCHEMA its schema", list))
}
