package sql

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/retry"
)

// MissingTables lists the Commerce tables that tidelta needs and cannot find.
func (db *DB) MissingTables(ctx context.Context) ([]string, error) {
	needed := SourceTables()
	for _, table := range DeltaTables {
		needed = append(needed, table.Name)
	}
	return all(ctx, db, pgx.RowTo[string], "installation/missing_tables", needed)
}

// RequireTables fails fatally, saying what to do, if any is missing.
func (db *DB) RequireTables(ctx context.Context) error {
	const named = 3
	tables, err := db.MissingTables(ctx)
	if err != nil || len(tables) == 0 {
		return err
	}
	list := strings.Join(tables[:min(len(tables), named)], ", ")
	if len(tables) > named {
		list += fmt.Sprintf(" and %d more", len(tables)-named)
	}
	return retry.Fatal(fmt.Errorf("the database has no table %s: check that TIDELTA_DATABASE_URL names the Commerce database, and TIDELTA_DATABASE_SCHEMA its schema", list))
}
