// Package sample fills an empty database with a generated catalog, for trials and benchmarks. queries/sample.sql makes the rows.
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

// These ids exist in every generated catalog, so tests and benchmarks can rely on them.
const (
	Store           = 1
	MasterCatalog   = 10001
	FirstDepartment = 100_000    // a top category of the master catalog
	FirstEntry      = 10_000_001 // the other entries' ids follow without a gap
)

// Shape says how large a generated catalog is. The same Shape always generates the same rows.
type Shape struct {
	Entries, Stores, Languages, Catalogs int
	Contracts                            int // the number of contracts in store 1, not counting its default contract
	Seed                                 int64
}

// Default is what `tidelta sample` generates if no flags are given.
var Default = Shape{Entries: 10_000, Stores: 1, Languages: 2, Catalogs: 2, Contracts: 10, Seed: 1}

// Check fails if the shape is out of range, as when it needs more words or ids than the generator has.
func Check(shape Shape) error {
	for _, size := range []struct {
		of                 string
		given, least, most int
	}{
		{"entries", shape.Entries, 1, 50_000_000},
		{"stores", shape.Stores, 1, 1000},
		{"languages", shape.Languages, 1, 4},
		{"catalogs", shape.Catalogs, 1, 50},
		{"contracts", shape.Contracts, 0, 100_000},
	} {
		if size.given < size.least || size.given > size.most {
			return fmt.Errorf("a sample has from %d to %d %s, not %d", size.least, size.most, size.of, size.given)
		}
	}
	return nil
}

//go:embed queries
var queryFiles embed.FS

// Queries is the package's SQL.
var Queries = sql.Load(queryFiles, shop.Queries, nil)

var createTable = regexp.MustCompile(`(?m)^CREATE TABLE (\w+)`)

// Fill generates a catalog in one transaction. It creates the Commerce tables if they are missing, and fails if any has rows.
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

// createIfMissing runs the SQL in `schema` if none of the tables exists, and reports whether it did.
// If any table exists, all must exist and be empty.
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
