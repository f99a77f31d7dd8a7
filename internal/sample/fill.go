package sample

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"

	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/testdata"
)

//go:embed queries
var queryFiles embed.FS

// Queries is the package's SQL.
var Queries = sql.Load(queryFiles, shop.Queries, nil)

var createTable = regexp.MustCompile(`(?m)^CREATE TABLE (\w+)`)

// Fill generates a sample catalog in one transaction. It creates the Commerce tables if they are missing, and fails if any
// of them already has rows.
func Fill(ctx context.Context, db *sql.DB, shape Shape) error {
	if err := Check(shape); err != nil {
		return err
	}
	conn, err := db.Session(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	tx, err := conn.Begin(ctx)
	if err != nil {
		return sql.Describe("sample/begin", err)
	}

	var tables []string
	created := true
	for _, schema := range []string{testdata.Schema, testdata.SchemaMore} {
		var own []string
		for _, match := range createTable.FindAllStringSubmatch(schema, -1) {
			own = append(own, match[1])
		}
		isNew, err := createIfMissing(ctx, tx, schema, own)
		if err != nil {
			return err
		}
		tables = append(tables, own...)
		created = created && isNew
	}
	steps := []string{"begin", "words", "stores", "categories", "attributes", "entries", "links", "prices", "storefront", "contracts", "analyze"}
	if created {
		if _, err := tx.Exec(ctx, Queries.Render("sample/loosen", tables).Text); err != nil {
			return sql.Describe("sample/loosen", err)
		}
		steps = append(steps, "tighten")
	}
	for _, step := range steps {
		if _, err := tx.Exec(ctx, Queries.Render("sample/"+step, shape).Text); err != nil {
			return sql.Describe("sample/"+step, err)
		}
	}
	return sql.Describe("sample/commit", tx.Commit(ctx))
}

// createIfMissing runs the SQL script in schema if none of its tables exist, and reports whether it did. Otherwise it checks
// that all the tables exist and are empty.
func createIfMissing(ctx context.Context, tx pgx.Tx, schema string, tables []string) (bool, error) {
	rows, _ := tx.Query(ctx, Queries.Get("doctor/missing_tables").Text, tables) // CollectRows returns the error
	missing, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return false, sql.Describe("doctor/missing_tables", err)
	}
	present := slices.DeleteFunc(slices.Clone(tables), func(table string) bool { return slices.Contains(missing, table) })
	if len(present) == 0 {
		_, err := tx.Exec(ctx, schema)
		return true, sql.Describe("schema", err)
	}
	var used string
	switch err := tx.QueryRow(ctx, Queries.Render("sample/has_rows", present).Text).Scan(&used); {
	case err == nil:
		return false, fmt.Errorf("the database already has data, in the table %s: a sample needs an empty database", used)
	case !errors.Is(err, pgx.ErrNoRows):
		return false, sql.Describe("sample/has_rows", err)
	case len(missing) > 0:
		return false, fmt.Errorf("the database has the table %s but not %s: a sample needs all of the Commerce tables, or none", present[0], missing[0])
	}
	return false, nil
}
