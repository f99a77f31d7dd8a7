package sql

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"tidelta/transforms"
)

// Server describes the database and our role. Names are quoted as SQL needs them.
type Server struct {
	Version         string
	Major           int
	ReadOnly        bool
	Role            string
	CommerceSchemas []string
}

// Server asks for nothing that needs a right.
func (db *DB) Server(ctx context.Context) (Server, error) {
	return one(ctx, db, pgx.RowToStructByPos[Server], "doctor/server")
}

// columnList has a line for each Commerce table: its name, then the columns that we read.
//
//go:embed columns.txt
var columnList string

func neededColumns() (tables, columns []string) {
	for line := range strings.Lines(columnList) {
		names := strings.Fields(line)
		for _, column := range names[1:] {
			tables, columns = append(tables, names[0]), append(columns, column)
		}
	}
	return tables, columns
}

// MissingColumns lists, as TABLE.COLUMN, those that we read and the database lacks.
func (db *DB) MissingColumns(ctx context.Context) ([]string, error) {
	tables, columns := neededColumns()
	return all(ctx, db, pgx.RowTo[string], "doctor/missing_columns", tables, columns)
}

// MissingGrants returns the statements that a DBA must run: before documents can be read, and
// before changes can be followed.
func (db *DB) MissingGrants(ctx context.Context, ownDeltas bool) (toRead, toFollow []string, err error) {
	var deltaTables []string
	for _, table := range DeltaTables {
		deltaTables = append(deltaTables, table.Name)
	}
	rights := []string{"SELECT"}
	if ownDeltas {
		rights = append(rights, "UPDATE", "DELETE")
	}
	toRead, readErr := all(ctx, db, pgx.RowTo[string], "doctor/missing_grants", SourceTables(), []string{"SELECT"})
	deltas, deltasErr := all(ctx, db, pgx.RowTo[string], "doctor/missing_grants", deltaTables, rights)
	schema, schemaErr := all(ctx, db, pgx.RowTo[string], "doctor/missing_schema")
	return toRead, slices.Concat(deltas, schema), errors.Join(readErr, deltasErr, schemaErr)
}

// MissingIndexes returns the statements that would spare each batch the scan of a table.
func (db *DB) MissingIndexes(ctx context.Context) ([]string, error) {
	return all(ctx, db, pgx.RowTo[string], "doctor/missing_indexes")
}

// ErrUnreadable means that the role has no SELECT on a table.
var ErrUnreadable = errors.New("the role cannot read it")

// HasRows is false for a table that is not there.
func (db *DB) HasRows(ctx context.Context, table string) (bool, error) {
	readable, err := all(ctx, db, pgx.RowTo[bool], "doctor/readable", table)
	if err != nil || len(readable) == 0 {
		return false, err
	}
	if !readable[0] {
		return false, ErrUnreadable
	}
	return one(ctx, db, pgx.RowTo[bool], renderedFor("doctor/has_rows", table, quoteTable("", table)))
}

// Stray is one of the first few things that a store does not show, and how many there are in all.
type Stray struct {
	Count int64
	Name  string
}

// Strays finds a store's live categories and entries that have no document.
func (s *Snapshot) Strays(ctx context.Context, store transforms.Store) (categories, entries []Stray, err error) {
	err = s.survey(ctx, func(r *reads) {
		collect(r, &categories, "doctor/unreachable", store.Path, catalogsOf(store))
		collect(r, &entries, "doctor/unplaced", store.Path, catalogsOf(store))
	})
	return categories, entries, err
}
