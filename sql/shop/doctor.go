package shop

import (
	"context"
	"errors"
	"slices"

	"tidelta/sql"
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

// ReadServer asks for nothing that needs a right.
func ReadServer(ctx context.Context, db *sql.DB) (Server, error) {
	return sql.Row[Server](ctx, db, query("doctor/server"))
}

// NeededColumns lists the columns that we read, each with the name of its table.
func NeededColumns() (tables, names []string) {
	add := func(table string, columns []Column) {
		for _, column := range columns {
			tables, names = append(tables, table), append(names, column.Name)
		}
	}
	for _, table := range Tables {
		add(table.Name, table.Columns())
	}
	for _, table := range DeltaTables {
		add(table.Name, table.Columns())
	}
	return tables, names
}

// MissingColumns lists, as TABLE.COLUMN, those that we read and the database lacks.
func MissingColumns(ctx context.Context, db *sql.DB) ([]string, error) {
	tables, columns := NeededColumns()
	return sql.Values[string](ctx, db, query("doctor/missing_columns"), tables, columns)
}

// MissingGrants returns the statements that a DBA must run: before documents can be read, and
// before changes can be followed.
func MissingGrants(ctx context.Context, db *sql.DB, ownDeltas bool) (toRead, toFollow []string, err error) {
	var deltaTables []string
	for _, table := range DeltaTables {
		deltaTables = append(deltaTables, table.Name)
	}
	rights := []string{"SELECT"}
	if ownDeltas {
		rights = append(rights, "UPDATE", "DELETE")
	}
	toRead, readErr := sql.Values[string](ctx, db, query("doctor/missing_grants"), TableNames(), []string{"SELECT"})
	deltas, deltasErr := sql.Values[string](ctx, db, query("doctor/missing_grants"), deltaTables, rights)
	schema, schemaErr := sql.Values[string](ctx, db, query("doctor/missing_schema"))
	return toRead, slices.Concat(deltas, schema), errors.Join(readErr, deltasErr, schemaErr)
}

// MissingIndexes returns the statements that would spare each batch the scan of a table.
func MissingIndexes(ctx context.Context, db *sql.DB) ([]string, error) {
	return sql.Values[string](ctx, db, query("doctor/missing_indexes"))
}

// ErrUnreadable means that the role has no SELECT on a table.
var ErrUnreadable = errors.New("the role cannot read it")

// HasRows is false for a table that is not there.
func HasRows(ctx context.Context, db *sql.DB, table string) (bool, error) {
	readable, err := sql.Values[bool](ctx, db, query("doctor/readable"), table)
	if err != nil || len(readable) == 0 {
		return false, err
	}
	if !readable[0] {
		return false, ErrUnreadable
	}
	return sql.Value[bool](ctx, db, Queries.Render("doctor/has_rows", QuoteTable("", table)))
}

// Unindexed is one of the first few things that a store does not show, and how many there are in all.
type Unindexed struct {
	Count int64
	Name  string
}

// FindUnindexed finds a store's live categories and entries that have no document.
func FindUnindexed(ctx context.Context, s *sql.Snapshot, store transforms.Store) (categories, entries []Unindexed, err error) {
	err = s.Scan(ctx, func(r *sql.Reads) {
		sql.Collect(r, &categories, query("doctor/unreachable"), store.Path, catalogsOf(store))
		sql.Collect(r, &entries, query("doctor/unplaced"), store.Path, catalogsOf(store))
	})
	return categories, entries, err
}
