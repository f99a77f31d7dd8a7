// Package sample fills an empty database with a generated catalog of any size, for trials and
// benchmarks. The rows are made by the queries in queries/sample.sql.
package sample

import (
	"context"
	"fmt"

	"tidelta/sql"
	"tidelta/testdata"
)

// Landmarks that every sample has.
const (
	Store           = 1
	MasterCatalog   = 10001
	FirstDepartment = 100_000    // a top category of the master catalog
	FirstEntry      = 10_000_001 // the others follow without a gap
)

const maxContracts = 100_000

// Default is the shape that `tidelta sample` makes unless it is told otherwise.
var Default = Shape{Entries: 10_000, Stores: 1, Languages: 2, Catalogs: 2, Contracts: 10, Seed: 1}

// Check refuses a shape that the vocabulary or the ranges of ids have no room for.
func Check(shape Shape) error {
	for _, size := range []struct {
		of          string
		given, most int
	}{
		{"entries", shape.Entries, 50_000_000},
		{"stores", shape.Stores, 1000},
		{"languages", shape.Languages, 4},
		{"catalogs", shape.Catalogs, 50},
	} {
		if size.given < 1 || size.given > size.most {
			return fmt.Errorf("a sample has from 1 to %d %s, not %d", size.most, size.of, size.given)
		}
	}
	if shape.Contracts < 0 || shape.Contracts > maxContracts {
		return fmt.Errorf("a sample has from 0 to %d contracts, not %d", maxContracts, shape.Contracts)
	}
	return nil
}

// Fill makes the whole catalog or nothing. It creates the Commerce tables if they are missing.
func Fill(ctx context.Context, db *sql.DB, shape Shape) error {
	if err := Check(shape); err != nil {
		return err
	}
	return generate(ctx, db, []string{testdata.Schema, testdata.SchemaMore}, shape)
}
