package mirrordb

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// Definition says which tables a mirror has.
type Definition struct {
	Tables []shop.Table
	Custom []shop.CustomQuery
	// Script is the shop's own SQL, which adds the tables and columns that its custom fields read.
	Script string
}

// ScriptFile is where a shop keeps Definition.Script, in its folder of extensions.
const ScriptFile = "mirror.sql"

var (
	scriptComment = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/`)
	scriptTable   = regexp.MustCompile(`(?i)\b(?:create|alter)\s+table\s+(?:if\s+(?:not\s+)?exists\s+)?([\w.]+)`)
)

// CustomTables lists the tables that the script makes or alters, and those that custom fields watch.
func (d Definition) CustomTables() (names []string) {
	for _, found := range scriptTable.FindAllStringSubmatch(scriptComment.ReplaceAllString(d.Script, " "), -1) {
		names = append(names, strings.ToLower(found[1]))
	}
	for _, watch := range d.watches() {
		names = append(names, watch.Table)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d Definition) watches() (all []shop.Watch) {
	for _, query := range d.Custom {
		all = append(all, query.Watches...)
	}
	return all
}

// customMayRead reports whether a custom field may read a table. In doubt, it says yes.
func (d Definition) customMayRead(table string) bool {
	return slices.Contains(d.CustomTables(), table) ||
		slices.ContainsFunc(d.Custom, func(q shop.CustomQuery) bool { return strings.Contains(strings.ToLower(q.Text), table) })
}

// IsMirror reports whether the database is a mirror.
func IsMirror(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db.Raw(), query("table/is_mirror"))
}

// CheckUse fails fatally if the database is a mirror and is not to be used as one, or the other way round.
// A mirror's first snapshot empties its tables, which must never be a shop's own.
func CheckUse(ctx context.Context, db *sql.DB, asMirror bool) (isMirror bool, err error) {
	// The tables are looked for first. Another instance may be making the mirror, whose tables would otherwise pass for a shop's own.
	occupied, err := sql.Value[bool](ctx, db.Raw(), query("table/occupied"), shop.TableNames())
	if err == nil {
		isMirror, err = IsMirror(ctx, db)
	}
	switch {
	case err != nil:
		return false, err
	case isMirror && !asMirror:
		return true, retry.Fatal(errors.New("this database is a mirror, to which no shop writes delta rows: set TIDELTA_DELTAS=mirror"))
	case occupied && asMirror && !isMirror:
		return false, retry.Fatal(errors.New("with TIDELTA_DELTAS=mirror, TIDELTA_DATABASE_URL must name an empty database " +
			"for tidelta to fill, and this one has Commerce tables"))
	}
	return isMirror, nil
}

// newTable fills in the query table/create.
type newTable struct {
	Name         string
	Key, Columns []shop.Column
	Indexes      map[string]string
}

func (d Definition) script() string {
	var tables []newTable
	for _, table := range d.Tables {
		t := newTable{table.Name, table.Key, table.Columns()[len(table.Key):], map[string]string{}}
		for lookup := range strings.FieldsSeq(table.Lookups) {
			if lookup != table.Key[0].Name {
				t.Indexes[table.Name+"_by_"+strings.ReplaceAll(lookup, ",", "_")] = lookup
			}
		}
		tables = append(tables, t)
	}
	// The delta tables stay empty. They are there so that no command needs a special case for a mirror.
	for _, table := range shop.DeltaTables {
		tables = append(tables, newTable{Name: table.Name, Key: table.Columns()[:2], Columns: table.Columns()[2:]})
	}
	return Queries.Render("table/create", tables).Text
}

// Create makes the tables, columns and indexes that are missing. It is safe to repeat, and takes no
// lock unless the definition has changed.
func (d Definition) Create(ctx context.Context, db *sql.DB) error {
	db = db.Raw()
	isMirror, err := CheckUse(ctx, db, true)
	if err != nil {
		return err
	}
	ours := d.script()
	digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(ours+d.Script)))
	if isMirror {
		if defined, err := sql.Value[string](ctx, db, query("table/defined")); err != nil || defined == digest {
			return err
		}
	}
	if err := db.Do(ctx, sql.Query{Name: "table/create", Text: ours}); sql.IsQueryError(err) || sql.Code(err) == invalidSchemaName {
		return retry.Fatal(fmt.Errorf("the role must own the mirror's database, and TIDELTA_DATABASE_SCHEMA be unset or exist there: %w", err))
	} else if err != nil {
		return err
	}
	err = db.Do(ctx, sql.Query{Name: ScriptFile, Text: d.Script + "\n;" + Queries.Render("table/define", digest).Text})
	if sql.IsQueryError(err) || sql.Code(err) == invalidSchemaName {
		return retry.Fatal(&shop.FileError{File: ScriptFile, Err: errors.Unwrap(err)})
	}
	return err
}

const invalidSchemaName = "3F000"

// Table is a table as the mirror's database has it.
type Table struct {
	Name     string // in lower case, and without its schema
	InSource string // the same with its schema, if that is not the one of the Commerce tables
	Relation string // as SQL needs it
	Columns  []Column
	Key      []int // places in Columns
	Reports  []shop.Report
	Commerce bool // it is declared by tidelta, and not by the shop
	Optional bool
	// Narrows is set if a report names this table as what changed, so that only the documents that use it are
	// looked for. It is not set if a custom field may read the table.
	Narrows bool
	// Main has the columns other than shop.Table.Details. It is empty if the table has no details.
	Main []Column

	apply, remove, stored sql.Query
}

// Column is a column, with its type as pg_type names it.
type Column struct {
	Name, Type string
	Optional   bool // the source may lack it
}

// Quoted is the name as SQL needs it.
func (c Column) Quoted() string { return pgx.Identifier{c.Name}.Sanitize() }

// Tables are a mirror's tables, by name.
type Tables map[string]*Table

// Names lists the tables in order.
func (t Tables) Names() []string { return slices.Sorted(maps.Keys(t)) }

// InSource lists the tables as a signal must name them.
func (t Tables) InSource() (names []string) {
	for _, name := range t.Names() {
		names = append(names, t[name].InSource)
	}
	return names
}

// Digest changes when a table or a column is added, since only a new snapshot can fill it.
func (t Tables) Digest() string {
	var all []string
	for _, name := range t.Names() {
		for _, column := range t[name].Columns {
			all = append(all, name+"."+column.Name)
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(all, " "))))
}

// Read returns the tables that Create has made.
func (d Definition) Read(ctx context.Context, db *sql.DB) (Tables, error) {
	wanted := map[string]shop.Table{}
	for _, name := range d.CustomTables() {
		wanted[name] = shop.Table{}
	}
	for _, table := range d.Tables {
		wanted[table.Name] = table
	}
	columns, err := sql.Rows[catalogColumn](ctx, db.Raw(), query("table/columns"), slices.Collect(maps.Keys(wanted)))
	if err != nil {
		return nil, err
	}
	tables := Tables{}
	for name, declared := range wanted {
		t := describe(name, declared, columns)
		if len(t.Key) == 0 {
			return nil, retry.Fatal(&shop.FileError{File: ScriptFile, Err: fmt.Errorf("the mirror has no table %s with a primary key: "+
				"create it in this file of TIDELTA_EXTENSIONS, with the source's key and the columns that the custom fields read", name)})
		}
		for _, watch := range d.watches() {
			if watch.Table == name && !slices.Contains(t.Reports, watch.Report()) {
				t.Reports = append(t.Reports, watch.Report())
			}
		}
		t.Narrows = !d.customMayRead(name)
		t.apply, t.remove, t.stored = Queries.Render("write/apply", t), Queries.Render("write/remove", t), Queries.Render("write/stored", t)
		tables[t.Name] = t
	}
	return tables, nil
}

type catalogColumn struct {
	Table, Relation, Name, Type string
	PlaceInKey                  int // from 0; negative if it has none
}

func describe(name string, declared shop.Table, columns []catalogColumn) *Table {
	t := &Table{Name: shop.BareName(name), InSource: name, Reports: slices.Clone(declared.Reports), Commerce: declared.Name != "", Optional: declared.Optional}
	key := map[int]int{}
	for _, c := range columns {
		if c.Table != name {
			continue
		}
		if t.Relation = c.Relation; c.PlaceInKey >= 0 {
			key[c.PlaceInKey] = len(t.Columns)
		}
		optional := slices.ContainsFunc(declared.Columns(), func(d shop.Column) bool { return d.Name == c.Name && d.Optional })
		column := Column{c.Name, c.Type, optional && c.PlaceInKey < 0}
		if t.Columns = append(t.Columns, column); declared.Details != nil && !slices.Contains(declared.Details, c.Name) {
			t.Main = append(t.Main, column)
		}
	}
	for _, place := range slices.Sorted(maps.Keys(key)) {
		t.Key = append(t.Key, key[place])
	}
	return t
}
