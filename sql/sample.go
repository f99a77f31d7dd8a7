package sql

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"
)

// SampleShape says how large a generated catalog is. Equal shapes give equal rows.
type SampleShape struct {
	Entries, Stores, Languages, Catalogs int
	Seed                                 int64
}

var createTable = regexp.MustCompile(`(?m)^CREATE TABLE (\w+)`)

// FillSample generates a catalog, in one transaction. It runs schema if the Commerce tables are
// missing, and refuses them if any has a row.
func (db *DB) FillSample(ctx context.Context, schema string, shape SampleShape) error {
	tx, err := db.pool.Begin(ctx)
	if err != nil {
		return describe("sample/begin", err)
	}
	defer func() { _ = tx.Rollback(ctx) }() // it does nothing after the commit

	var tables []string
	for _, match := range createTable.FindAllStringSubmatch(schema, -1) {
		tables = append(tables, match[1])
	}
	created, err := createIfMissing(ctx, tx, schema, tables)
	if err != nil {
		return err
	}
	steps := []string{"begin", "words", "stores", "categories", "attributes", "entries", "links", "prices", "analyze"}
	if created {
		if _, err := tx.Exec(ctx, render("sample/loosen", tables)); err != nil {
			return describe("sample/loosen", err)
		}
		steps = append(steps, "tighten")
	}
	for _, step := range steps {
		if _, err := tx.Exec(ctx, render("sample/"+step, shape)); err != nil {
			return describe("sample/"+step, err)
		}
	}
	return describe("sample/commit", tx.Commit(ctx))
}

// createIfMissing leaves tables there and empty, and reports whether it had to create them.
func createIfMissing(ctx context.Context, tx pgx.Tx, schema string, tables []string) (bool, error) {
	rows, _ := tx.Query(ctx, query("installation/missing_tables"), tables) // CollectRows returns the error
	missing, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return false, describe("installation/missing_tables", err)
	}
	present := slices.DeleteFunc(slices.Clone(tables), func(table string) bool { return slices.Contains(missing, table) })
	if len(present) == 0 {
		_, err := tx.Exec(ctx, schema)
		return true, describe("schema", err)
	}
	var used string
	switch err := tx.QueryRow(ctx, render("sample/has_rows", present)).Scan(&used); {
	case err == nil:
		return false, fmt.Errorf("the database already has data, in the table %s: a sample needs an empty database", used)
	case !errors.Is(err, pgx.ErrNoRows):
		return false, describe("sample/has_rows", err)
	case len(missing) > 0:
		return false, fmt.Errorf("the database has the table %s but not %s: a sample needs all of the Commerce tables, or none", present[0], missing[0])
	}
	return false, nil
}
