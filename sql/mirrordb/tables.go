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
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// Definition says which tables a mirror has.
type Definition struct {
	Tables []shop.Table
	Custom []shop.CustomQuery
	// Script is the shop's own SQL, which adds the tables and columns that its custom fields read.
	Script string
}

// ScriptFile is the name of the file that has Definition.Script, in the shop's TIDELTA_EXTENSIONS folder.
const ScriptFile = "mirror.sql"

var (
	scriptComment = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/`)
	scriptTable   = regexp.MustCompile(`(?i)\b(?:create|alter)\s+table\s+(?:if\s+(?:not\s+)?exists\s+)?([\w.]+)`)
)

// CustomTables lists the tables that d.Script creates or alters, and the tables that custom fields watch for changes.
func (d Definition) CustomTables() (names []string) {
	for _, found := range scriptTable.FindAllStringSubmatch(scriptComment.ReplaceAllString(d.Script, " "), -1) {
		names = append(names, strings.ToLower(found[1]))
	}
	for _, query := range d.Custom {
		for _, watch := range query.Watches {
			names = append(names, watch.Table)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// reportsOf returns the rules that say which ids to report when a row of the table changes. Rules with the same Subject and Key
// differ only in their columns. The mirror compares whole rows, so it needs only one of them.
func (d Definition) reportsOf(table string, all []changes.Tracked) (reports []changes.Tracked) {
	customMayRead := slices.Contains(d.CustomTables(), table) ||
		slices.ContainsFunc(d.Custom, func(q shop.CustomQuery) bool { return strings.Contains(strings.ToLower(q.Text), table) })
	for _, t := range all {
		if customMayRead {
			t.Changed = ""
		}
		if t.Table == table && !slices.ContainsFunc(reports, func(r changes.Tracked) bool { return r.Subject == t.Subject && r.Key == t.Key }) {
			reports = append(reports, t)
		}
	}
	return reports
}

// IsMirror reports whether the database is a mirror.
func IsMirror(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db.Raw(), query("table/is_mirror"))
}

// CheckUse returns a fatal error if asMirror does not match whether the database is a mirror. This protects a shop's real
// tables, because a mirror empties its tables at its first Debezium snapshot.
func CheckUse(ctx context.Context, db *sql.DB, asMirror bool) (isMirror bool, err error) {
	// Check for the tables before calling IsMirror. In the other order, a mirror that another instance creates between the two
	// checks would be mistaken for a shop's database.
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

type newTable struct {
	Name         string
	Key, Columns []shop.Column
	Indexes      map[string]string
}

func (d Definition) createScript() string {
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
	// The delta tables stay empty. They exist so that no command needs a special case for a mirror.
	for _, table := range shop.DeltaTables {
		tables = append(tables, newTable{Name: table.Name, Key: table.Columns()[:2], Columns: table.Columns()[2:]})
	}
	return Queries.Render("table/create", tables).Text
}

// Create creates the mirror's missing tables, columns and indexes.
// It is safe to repeat, and takes no lock unless the definition has changed.
func (d Definition) Create(ctx context.Context, db *sql.DB) error {
	db = db.Raw()
	isMirror, err := CheckUse(ctx, db, true)
	if err != nil {
		return err
	}
	ours := d.createScript()
	digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(ours+d.Script)))
	if isMirror {
		if defined, err := sql.Value[string](ctx, db, query("table/defined")); err != nil || defined == digest {
			return err
		}
	}
	if err := db.Do(ctx, sql.Query{Name: "table/create", Text: ours}); isRefused(err) {
		return retry.Fatal(fmt.Errorf("the role must own the mirror's database, and TIDELTA_DATABASE_SCHEMA be unset or exist there: %w", err))
	} else if err != nil {
		return err
	}
	err = db.Do(ctx, sql.Query{Name: ScriptFile, Text: d.Script + "\n;" + Queries.Render("table/define", digest).Text})
	if isRefused(err) {
		return retry.Fatal(&shop.FileError{File: ScriptFile, Err: errors.Unwrap(err)})
	}
	return err
}

func isRefused(err error) bool {
	const invalidSchemaName = "3F000"
	return sql.IsQueryError(err) || sql.Code(err) == invalidSchemaName
}

// Table describes one table in the mirror's database.
type Table struct {
	Name     string // in lower case, and without its schema
	InSource string // the name in the source database; omits the schema if it is Commerce's
	Relation string // the table's name as it is written in SQL statements
	Columns  []Column
	Key      []int // the primary key, as indexes into Columns
	Reports  []changes.Tracked
	Commerce bool // true for a standard Commerce table, false for a shop's custom table
	Optional bool

	apply, remove, stored sql.Query
}

// Column is a column of a mirror table. Type is the name of its type in PostgreSQL's pg_type.
type Column struct {
	Name, Type string
	Optional   bool // the source may lack the column
}

// Quoted returns the column's name, quoted for use in SQL.
func (c Column) Quoted() string { return pgx.Identifier{c.Name}.Sanitize() }

// Tables are a mirror's tables, by name.
type Tables map[string]*Table

// Names lists the tables' names, sorted.
func (t Tables) Names() []string { return slices.Sorted(maps.Keys(t)) }

// InSource lists the tables' names in the source database, which are the names to use in a Debezium signal.
func (t Tables) InSource() (names []string) {
	for _, name := range t.Names() {
		names = append(names, t[name].InSource)
	}
	return names
}

// Digest returns a hash of all the table and column names. When it changes, the mirror needs a new Debezium snapshot.
func (t Tables) Digest() string {
	var all []string
	for _, name := range t.Names() {
		for _, column := range t[name].Columns {
			all = append(all, name+"."+column.Name)
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(all, " "))))
}

// Read describes the tables that Create has made.
func (d Definition) Read(ctx context.Context, db *sql.DB) (Tables, error) {
	declared := map[string]shop.Table{}
	for _, table := range d.Tables {
		declared[table.Name] = table
	}
	names := slices.AppendSeq(d.CustomTables(), maps.Keys(declared))
	found, err := sql.Rows[catalogTable](ctx, db.Raw(), query("table/describe"), names)
	if err != nil {
		return nil, err
	}
	tables, tracked := Tables{}, changes.Track("", d.Tables, d.Custom)
	for _, c := range found {
		if len(c.Key) == 0 {
			return nil, retry.Fatal(&shop.FileError{File: ScriptFile, Err: fmt.Errorf("the mirror has no table %s with a primary key: "+
				"create it in this file of TIDELTA_EXTENSIONS, with the source's key and the columns that the custom fields read", c.Name)})
		}
		table, commerce := declared[c.Name]
		t := &Table{Name: shop.BareName(c.Name), InSource: c.Name, Relation: c.Relation, Key: c.Key,
			Reports: d.reportsOf(c.Name, tracked), Commerce: commerce, Optional: table.Optional}
		for i, name := range c.Columns {
			optional := slices.ContainsFunc(table.Columns(), func(d shop.Column) bool { return d.Name == name && d.Optional })
			t.Columns = append(t.Columns, Column{name, c.Types[i], optional && !slices.Contains(c.Key, i)})
		}
		t.apply, t.remove, t.stored = Queries.Render("write/apply", t), Queries.Render("write/remove", t), Queries.Render("write/stored", t)
		tables[t.Name] = t
	}
	return tables, nil
}

type catalogTable struct {
	Name, Relation string
	Columns, Types []string
	Key            []int
}
