package shop

import (
	"context"
	"errors"
	"slices"

	"tidelta/sql"
	"tidelta/transforms"
)

// Server describes the database server and tidelta's role on it. The role and schema names are already quoted for use in SQL.
type Server struct {
	Version         string
	Major           int
	ReadOnly        bool
	Role            string
	CommerceSchemas []string
}

// ReadServer describes the server. It needs no privilege.
func ReadServer(ctx context.Context, db *sql.DB) (Server, error) {
	return sql.Row[Server](ctx, db, query("doctor/server"))
}

// Grants lists the GRANT statements that a DBA must run.
type Grants struct {
	ToRead   []string // needed to build documents
	ToFollow []string // needed to detect and process changes
	Optional []string // needed to read the optional tables and columns
}

// MissingGrants returns the grants that the role lacks.
func MissingGrants(ctx context.Context, db *sql.DB, schema *Schema, ownDeltas bool) (Grants, error) {
	var errs []error
	missing := func(q sql.Query, args ...any) []string {
		statements, err := sql.Values[string](ctx, db, q, args...)
		errs = append(errs, err)
		return statements
	}
	var deltaTables []string
	for _, table := range DeltaTables {
		if found := schema.Find(table.Name); found.Kind != Absent {
			deltaTables = append(deltaTables, found.Relation)
		}
	}
	onTables, toSelect, onDeltas := query("doctor/missing_grants"), []string{"SELECT"}, []string{"SELECT"}
	if ownDeltas {
		onDeltas = append(onDeltas, "UPDATE", "DELETE")
	}
	needed, optional := schema.ungranted()
	grants := Grants{
		ToRead:   missing(onTables, needed, toSelect),
		ToFollow: slices.Concat(missing(onTables, deltaTables, onDeltas), missing(query("doctor/missing_schema"))),
		Optional: missing(onTables, optional, toSelect),
	}
	return grants, errors.Join(errs...)
}

// ErrUnreadable means that the role has no SELECT on a table.
var ErrUnreadable = errors.New("the role cannot read it")

// HasRows reports whether a table exists and has a row.
func HasRows(ctx context.Context, db *sql.DB, table string) (bool, error) {
	readable, err := sql.Values[bool](ctx, db, query("doctor/readable"), table)
	if err != nil || len(readable) == 0 {
		return false, err
	}
	if !readable[0] {
		return false, ErrUnreadable
	}
	return sql.Value[bool](ctx, db.Raw(), Queries.Render("doctor/has_rows", QuoteTable("", table)))
}

// Unindexed counts the categories or entries that have no document, and gives the name of one of them.
type Unindexed struct {
	Count int
	Name  string
}

// FindUnindexed finds a store's live categories and entries that have no document.
func FindUnindexed(ctx context.Context, s *sql.Snapshot, store transforms.Store) (categories, entries []Unindexed, err error) {
	err = s.Scan(ctx, func(r *sql.Reads) {
		collect(r, &categories, "doctor/unreachable", store.Path, catalogsOf(store))
		collect(r, &entries, "doctor/unplaced", store.Path, catalogsOf(store))
	})
	return categories, entries, err
}

// Unused lists the Commerce features that the shop uses but tidelta does not index.
type Unused struct{ InventorySystems, PriceListUsages, DynamicKits []string }

// FindUnused finds unsupported inventory systems and price list usages, and dynamic kits that have no offer. It scans CATENTRY.
func FindUnused(ctx context.Context, db *sql.DB, stores []transforms.Store) (unused Unused, err error) {
	var r sql.Reads
	sql.CollectValues(&r, &unused.InventorySystems, query("doctor/inventory_systems"), storeIDs(stores))
	sql.CollectValues(&r, &unused.PriceListUsages, query("doctor/price_list_usages"), pathsOf(stores))
	sql.CollectValues(&r, &unused.DynamicKits, query("doctor/dynamic_kits"))
	err = db.Run(ctx, &r)
	return unused, err
}
