package shop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/retry"
	"tidelta/internal/words"
	"tidelta/sql"
)

// Fault is something in the schema that keeps tidelta from working, and what to do about it.
type Fault struct{ Text, Advice string }

// MissingTables lists the required tables that do not exist, and reports whether more than half are missing.
func (s *Schema) MissingTables() (missing []string, most bool) {
	needed := 0
	for _, f := range s.tables {
		if f.Optional {
			continue
		}
		needed++
		if f.Kind == Absent {
			missing = append(missing, f.Name)
		}
	}
	return missing, 2*len(missing) > needed
}

// Faults lists what is wrong with the tables that exist.
func (s *Schema) Faults() (faults []Fault) {
	var missing []string
	for _, f := range s.tables {
		if f.Kind == Absent || f.purpose == own {
			continue
		}
		if f.purpose == delta && (f.Kind == View || f.Kind == Other) {
			faults = append(faults, Fault{strings.ToUpper(f.Name) + " is a " + string(f.Kind), "make it a table, since tidelta tells its rows apart by their versions"})
		}
		for _, c := range f.Columns() {
			switch actual, found := f.real[c.Name]; {
			case c.Optional && !actual.Granted:
			case !found:
				missing = append(missing, f.nameOf(c))
			case actual.as(c) == "":
				faults = append(faults, Fault{
					fmt.Sprintf("%s has the type %s, which cannot be read as %s", f.nameOf(c), actual.Type, c.Type),
					fmt.Sprintf("change its type to %s, or put a view that converts it in the table's place", c.Type),
				})
			case f.purpose == delta && actual.Name != c.Name:
				faults = append(faults, Fault{
					fmt.Sprintf("the name of %s is not in lower case, as it must be in a delta table", f.nameOf(c)),
					fmt.Sprintf("run ALTER TABLE %s RENAME %s TO %s", f.Relation, quote(actual.Name), c.Name),
				})
			}
		}
	}
	if len(missing) > 0 {
		faults = append(faults, Fault{"missing columns: " + strings.Join(missing, ", "), "add them as testdata/schema.sql in tidelta's source has them"})
	}
	return faults
}

// Err returns nil if documents can be built from this schema. Otherwise the error says how to fix the schema.
func (s *Schema) Err() error {
	const named = 3 // how many tables to name; keeps an error message to one line
	if missing, _ := s.MissingTables(); len(missing) > 0 {
		return fmt.Errorf("the database has no table %s: check that TIDELTA_DATABASE_URL names the Commerce database, "+
			"and TIDELTA_DATABASE_SCHEMA its schema", words.FirstFew(missing, named))
	}
	var errs []error
	for _, fault := range s.Faults() {
		errs = append(errs, errors.New(fault.Text+": "+fault.Advice))
	}
	if needed, _ := s.ungranted(); len(needed) > 0 {
		errs = append(errs, fmt.Errorf("the role cannot read %s: `tidelta doctor` prints the grants that it needs", words.FirstFew(needed, named)))
	}
	return errors.Join(errs...)
}

// ungranted lists the tables that have a column which the database role may not read.
// A table is listed as optional if all its unreadable columns are optional.
func (s *Schema) ungranted() (needed, optional []string) {
	for _, f := range s.tables {
		switch denied := f.deniedColumns(); {
		case f.purpose != source || len(denied) == 0:
		case denied[0].Optional: // optional columns come last, so if the first denied column is optional, all are
			optional = append(optional, f.Relation)
		default:
			needed = append(needed, f.Relation)
		}
	}
	return needed, optional
}

func (f Found) deniedColumns() []Column {
	return slices.DeleteFunc(f.Columns(), func(c Column) bool {
		actual, found := f.real[c.Name]
		return !found || actual.Granted
	})
}

// RequireTables checks that the Commerce tables and their timestamps can be read. If not, it returns a fatal error with advice.
func RequireTables(ctx context.Context, db *sql.DB) error {
	if err := db.RequireZone(ctx); err != nil {
		return err
	}
	schema, err := ReadSchema(ctx, db)
	if err != nil {
		return err
	}
	if err := schema.Err(); err != nil {
		return retry.Fatal(err)
	}
	return nil
}

// MissingIndexes returns a CREATE INDEX statement for each lookup that scans its table for lack of an index. If the queries
// cast an id column to bigint, the index must be on the cast expression.
func MissingIndexes(ctx context.Context, db *sql.DB, schema *Schema) (statements []string, err error) {
	tables := slices.DeleteFunc(slices.Clone(schema.tables), func(f Found) bool {
		return !f.Readable || f.Lookups == "" || f.Kind != Plain && f.Kind != Partitioned
	})
	relations := []string{}
	for _, f := range tables {
		relations = append(relations, f.Relation)
	}
	type index struct{ Relation, Key string }
	indexes, err := sql.Rows[index](ctx, db, query("schema/index_keys"), relations)
	if err != nil {
		return nil, err
	}
	bare := strings.NewReplacer(`"`, "", "(", "", ")", "").Replace
	for _, f := range tables {
		for lookup := range strings.FieldsSeq(f.Lookups) {
			keys := f.indexKeys(strings.Split(lookup, ","))
			serves := func(i index) bool {
				return i.Relation == f.Relation && slices.ContainsFunc(keys, func(key string) bool { return bare(key) == bare(i.Key) })
			}
			if len(keys) == 0 || slices.ContainsFunc(indexes, serves) {
				continue
			}
			how := "CONCURRENTLY "
			if f.Kind == Partitioned { // PostgreSQL cannot index a partitioned table concurrently
				how = ""
			}
			statements = append(statements, fmt.Sprintf("CREATE INDEX %sON %s (%s);", how, f.Relation, strings.Join(keys, ", ")))
		}
	}
	slices.Sort(statements)
	return statements, nil
}

// indexKeys returns the named columns as keys for CREATE INDEX. Each key has the cast, if any, that the queries apply.
func (f Found) indexKeys(names []string) (keys []string) {
	for _, c := range f.Columns() {
		switch key := f.real[c.Name].as(c); {
		case key == "" || !slices.Contains(names, c.Name):
		case key == quote(c.Name):
			keys = append(keys, c.Name)
		default:
			keys = append(keys, "("+key+")")
		}
	}
	return keys
}
