package shop

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"tidelta/sql"
)

// Schema describes the tables that tidelta reads, as they actually are in the shop's database. After a migration from Db2 or
// Oracle, a table may be a view, and column types, string padding and the case of names may differ.
type Schema struct {
	tables []Found
	byName map[string]*Found
	fitted sync.Map // caches the results of Fit
}

// Kind says whether a name in the database is a plain table, a view, or something else.
type Kind string

const (
	Absent      Kind = ""
	Plain       Kind = "table"
	Partitioned Kind = "partitioned table"
	View        Kind = "view"
	Other       Kind = "materialized view or foreign table"
)

var kinds = map[string]Kind{"r": Plain, "p": Partitioned, "v": View, "m": Other, "f": Other}

// Found pairs a table that tidelta expects with the table or view of that name that the database actually has.
type Found struct {
	Table
	Relation string // the table's actual name, with its schema and quoted for SQL; empty if the table is missing
	Kind     Kind
	Readable bool // the table exists, and the role may read at least one column

	purpose      purpose
	grantedWhole bool
	real         map[string]realColumn // the actual columns, keyed by the names that tidelta declares
}

type purpose int

const (
	source purpose = iota // a Commerce table that is listed in Tables
	delta                 // a delta table that is listed in DeltaTables
	own                   // a table of tidelta's that is listed in ownTables
)

// ownTables lists tidelta's own tables (in the schema "tidelta") that also supply data for documents.
var ownTables = []Table{
	{Name: "attachment", Optional: true, Values: columns("asset_id:bigint directory:text path:text text_key:text")},
	{Name: "attachment_text", Optional: true, Values: columns("key:text body:bytea")},
	{Name: "pushed_category", Optional: true, Values: columns("catgroup_id:bigint store_id:integer identifier:text")},
	{Name: "pushed_description", Optional: true, Values: columns("catgroup_id:bigint language_id:integer name:text",
		"shortdescription:text longdescription:text keyword:text thumbnail:text fullimage:text published:integer")},
	{Name: "pushed_parent", Optional: true, Values: columns("catgroup_id:bigint catalog_id:bigint parent_id:bigint sequence:float")},
}

// Open opens a connection pool to the shop's database. Schema.Fit adapts every query to the shop's actual tables, and every
// database snapshot takes a lock on the tables listed in Tables.
func Open(ctx context.Context, config sql.Config) (*sql.DB, error) {
	config.Tables = TableNames()
	db, err := sql.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	return db.Shaped(schemaReader(nil)), nil
}

// ForReading returns a copy of db that treats the tables in ownTables as empty if they are missing or unreadable.
// It is for commands that must work without access to the schema "tidelta".
func ForReading(ctx context.Context, db *sql.DB) (*sql.DB, error) {
	db = db.Shaped(schemaReader(ownTables))
	schema, err := ReadSchema(ctx, db)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(schema.tables, func(f Found) bool { return f.purpose == own && f.Kind != Absent && !f.Readable }) {
		slog.Warn("the role cannot read the schema tidelta, so pushed categories and extracted text are left out")
	}
	return db, nil
}

// ReadSchema reads the Schema from PostgreSQL's system catalog, which needs no privilege and takes no lock.
// The db must come from this package's Open.
func ReadSchema(ctx context.Context, db *sql.DB) (*Schema, error) {
	shape, err := db.ReadShape(ctx)
	schema, _ := shape.(*Schema)
	return schema, err
}

func schemaReader(ours []Table) sql.ShapeReader {
	return func(ctx context.Context, db *sql.DB) (sql.Shape, error) {
		s := declare(ours)
		shopNames, ourNames, columnNames := []string{}, []string{}, []string{}
		for _, f := range s.tables {
			if f.purpose == own {
				ourNames = append(ourNames, f.Name)
			} else {
				shopNames = append(shopNames, f.Name, strings.ToUpper(f.Name))
			}
			for _, column := range f.Columns() {
				columnNames = append(columnNames, column.Name)
			}
		}
		slices.Sort(columnNames)
		rows, err := sql.Rows[realColumn](ctx, db, query("schema/columns"), shopNames, ourNames, slices.Compact(columnNames))
		for _, row := range rows {
			s.byName[row.Table].add(row)
		}
		return s, err
	}
}

func declare(ours []Table) *Schema {
	s := &Schema{byName: map[string]*Found{}}
	for _, table := range Tables {
		s.tables = append(s.tables, Found{Table: table})
	}
	for _, table := range DeltaTables {
		s.tables = append(s.tables, Found{Table: Table{Name: table.Name, Values: table.Columns()}, purpose: delta})
	}
	for _, table := range ours {
		s.tables = append(s.tables, Found{Table: table, purpose: own})
	}
	for i, f := range s.tables {
		s.byName[f.Name] = &s.tables[i]
	}
	return s
}

// The add method records one actual column of the table. If two tables' names differ only in case, the later table wins:
// its first column discards the columns recorded so far.
func (f *Found) add(row realColumn) {
	if f.Relation != row.Relation {
		f.Relation, f.Kind, f.grantedWhole, f.Readable = row.Relation, kinds[row.Kind], row.GrantedWhole, false
		f.real = map[string]realColumn{}
	}
	f.Readable = f.Readable || row.Granted
	f.real[strings.ToLower(row.Name)] = row
}

// Find looks up a table by name. If the name is in neither Tables nor DeltaTables, the result's Kind is Absent.
func (s *Schema) Find(name string) Found {
	if f := s.byName[name]; f != nil {
		return *f
	}
	return Found{Table: Table{Name: name}}
}

// OptionalParts describes the optional parts of the schema. `read` names the optional columns that tidelta can read.
// `empty` names the optional tables and columns that are missing or not granted, which tidelta treats as empty.
func (s *Schema) OptionalParts() (read, empty []string) {
	for _, f := range s.tables {
		if f.purpose == source && f.Optional && !f.Readable {
			empty = append(empty, strings.ToUpper(f.Name))
			continue
		}
		for _, column := range f.Columns() {
			switch {
			case f.purpose != source || !column.Optional:
			case f.real[column.Name].Granted:
				read = append(read, f.nameOf(column))
			default:
				empty = append(empty, f.nameOf(column))
			}
		}
	}
	return read, empty
}

func (f Found) nameOf(column Column) string { return strings.ToUpper(f.Name + "." + column.Name) }
