package shop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/retry"
	"tidelta/sql"
)

// Fault is something in the schema that keeps tidelta from working, and what to do about it.
type Fault struct{ Text, Advice string }

// MissingTables names the tables that tidelta needs and cannot find, and says if that is most of them.
func (s *Schema) MissingTables() (missing []string, most bool) {
	needed := 0
	for _, f := range s.tables {
		if !f.Optional {
			if needed++; f.Kind == Absent {
				missing = append(missing, f.Name)
			}
		}
	}
	return missing, 2*len(missing) > needed
}

// Faults lists what is wrong with the tables that are there.
func (s *Schema) Faults() (faults []Fault) {
	var missing []string
	for _, f := range s.tables {
		if f.Kind == Absent || f.role == own {
			continue
		}
		if f.role == delta && (f.Kind == View || f.Kind == Other) {
			faults = append(faults, Fault{strings.ToUpper(f.Name) + " is a " + string(f.Kind), "make it a table, since tidelta tells its rows apart by their versions"})
		}
		for _, c := range f.Columns() {
			switch actual, found := f.real[c.Name]; {
			case c.Optional && !actual.granted:
			case !found:
				missing = append(missing, f.nameOf(c))
			case actual.as(c) == "":
				faults = append(faults, Fault{
					fmt.Sprintf("%s has the type %s, which cannot be read as %s", f.nameOf(c), actual.sqlType, c.Type),
					fmt.Sprintf("change its type to %s, or put a view that converts it in the table's place", c.Type),
				})
			case f.role == delta && actual.name != c.Name:
				faults = append(faults, Fault{
					fmt.Sprintf("the name of %s is not in lower case, as it must be in a delta table", f.nameOf(c)),
					fmt.Sprintf("run ALTER TABLE %s RENAME %s TO %s", f.Relation, quote(actual.name), c.Name),
				})
			}
		}
	}
	if len(missing) > 0 {
		faults = append(faults, Fault{"missing columns: " + strings.Join(missing, ", "), "add them as testdata/schema.sql in tidelta's source has them"})
	}
	return faults
}

// Err says why documents cannot be built from the schema, and what to do. It is nil if they can.
func (s *Schema) Err() error {
	if missing, _ := s.MissingTables(); len(missing) > 0 {
		return fmt.Errorf("the database has no table %s: check that TIDELTA_DATABASE_URL names the Commerce database, "+
			"and TIDELTA_DATABASE_SCHEMA its schema", firstFew(missing))
	}
	var errs []error
	for _, fault := range s.Faults() {
		errs = append(errs, errors.New(fault.Text+": "+fault.Advice))
	}
	if needed, _ := s.ungranted(); len(needed) > 0 {
		errs = append(errs, fmt.Errorf("the role cannot read %s: `tidelta doctor` prints the grants that it needs", firstFew(needed)))
	}
	return errors.Join(errs...)
}

// ungranted lists the relations that have a declared column which the role may not read.
func (s *Schema) ungranted() (needed, optional []string) {
	for _, f := range s.tables {
		denied := slices.DeleteFunc(f.Columns(), func(c Column) bool {
			actual, found := f.real[c.Name]
			return !found || actual.granted
		})
		switch {
		case f.role != source || len(denied) == 0:
		case denied[0].Optional: // those come last
			optional = append(optional, f.Relation)
		default:
			needed = append(needed, f.Relation)
		}
	}
	return needed, optional
}

func firstFew(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// RequireTables fails fatally, saying what to do, unless the tables and their timestamps can be read.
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

// MissingIndexes returns the statements that would spare each batch the scan of a table. An id that
// is not a bigint is looked up as one, which takes an index on that cast.
func MissingIndexes(ctx context.Context, db *sql.DB, schema *Schema) (statements []string, err error) {
	tables := slices.DeleteFunc(slices.Clone(schema.tables), func(f Found) bool {
		return !f.Readable || len(f.Lookups) == 0 || f.Kind != Plain && f.Kind != Partitioned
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
		for _, lookup := range f.Lookups {
			keys := f.indexKeys(strings.Split(lookup, ","))
			serves := func(i index) bool {
				return i.Relation == f.Relation && slices.ContainsFunc(keys, func(key string) bool { return bare(key) == bare(i.Key) })
			}
			if len(keys) == 0 || slices.ContainsFunc(indexes, serves) {
				continue
			}
			how := "CONCURRENTLY "
			if f.Kind == Partitioned { // which PostgreSQL cannot index that way
				how = ""
			}
			statements = append(statements, fmt.Sprintf("CREATE INDEX %sON %s (%s);", how, f.Relation, strings.Join(keys, ", ")))
		}
	}
	slices.Sort(statements)
	return statements, nil
}

// indexKeys spells some columns as an index must have them to serve our queries.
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
