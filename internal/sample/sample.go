// Package sample fills an empty database with a generated catalog of any size, for trials and benchmarks. The scripts in
// queries/sample.sql make the rows.
package sample

import "fmt"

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

// Default is the size of the catalog that `tidelta sample` generates if no flags are given.
var Default = Shape{Entries: 10_000, Stores: 1, Languages: 2, Catalogs: 2, Contracts: 10, Seed: 1}

// Check returns an error if the shape is out of range, for example if it needs more words or ids than the generator has.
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
