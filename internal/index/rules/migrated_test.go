package rules_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// The schema method reads the shop's schema afresh from PostgreSQL's catalog, as a running instance does every few seconds.
func (s *testShop) schema(t *testing.T) *shop.Schema {
	t.Helper()
	schema, err := shop.ReadSchema(t.Context(), s.reader)
	must(t, err)
	return schema
}

func (s *testShop) everything(t *testing.T) (built documents) {
	t.Helper()
	must(t, s.schema(t).Err())
	s.read(t, func(r reading) {
		built = r.build(together, index.Kinds()...)
		r.requireCountsOf(built)
	})
	return built
}

func (s *testShop) migrate(t *testing.T, name string) {
	s.Load(testbed.Path("testdata", "migrated", name+".sql"))
	s.openReader(t, sql.Config{URL: s.URL})
}

func TestMigratedSchemasGiveTheSameDocuments(t *testing.T) {
	t.Parallel()
	for _, steps := range [][]string{
		{"padded-varchar", "price-double", "flags-boolean", "ora2pg-numeric", "one-view", "upper-tables", "upper-columns"},
		{"every-type", "all-views"},
	} {
		s := openShop(t, testbed.Sample())
		want := s.everything(t)
		for _, step := range steps {
			t.Log(step)
			s.migrate(t, step)
			requireSameBytes(t, want, s.everything(t))
			if found, err := shop.EntriesNamed(t.Context(), s.reader, []string{"STOVE"}); len(found) != 1 || found[0].PartNumber != "STOVE" {
				t.Fatalf("STOVE is found as %v, %v", found, err)
			}
		}
	}
}

func TestNullWhereCommerceHasNoneStopsNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	for _, table := range shop.Tables {
		// For each column, add a copy of every row with only that column set to NULL.
		copies := []string{"TABLE base_" + table.Name}
		for _, column := range table.Columns() {
			copies = append(copies, fmt.Sprintf(`SELECT (jsonb_populate_record(whole, '{"%s": null}')).* FROM base_%s whole`, column.Name, table.Name))
		}
		s.Exec(fmt.Sprintf("ALTER TABLE %[1]s RENAME TO base_%[1]s; CREATE TABLE %[1]s AS %[2]s", table.Name, strings.Join(copies, " UNION ")))
	}
	s.schema(t)
	s.read(t, func(r reading) {
		for _, kind := range index.Kinds() {
			ids, err := shop.SourceIDs(t.Context(), r.snap, kind, -1<<63, together)
			must(t, err)
			_, err = r.builder.Read(t.Context(), r.snap, kind, r.stores, ids)
			must(t, err)
		}
	})
}

func TestOptionalTablesCountAsEmptyUntilTheyCanBeRead(t *testing.T) {
	t.Parallel()
	s := &testShop{Database: testbed.NewBaseDatabase(t, testbed.Sample())}
	s.openReader(t, sql.Config{URL: s.URL})
	must(t, s.reader.Migrate(t.Context(), "test"))
	s.openReader(t, sql.Config{URL: s.Role("GRANT USAGE ON SCHEMA tidelta TO %[1]s; GRANT SELECT ON ALL TABLES IN SCHEMA public, tidelta TO %[1]s")})
	absent := s.everything(t)
	// No optional column should be read yet, except those of CONTRACT: that table is optional, but testdata/schema.sql creates it.
	notOfContract := func(part string) bool { return !strings.HasPrefix(part, "CONTRACT.") }
	if read, empty := s.schema(t).OptionalParts(); slices.ContainsFunc(read, notOfContract) || !slices.Contains(empty, "INVENTORY.INVENTORYFLAGS") {
		t.Errorf("%v are read and %v are empty", read, empty)
	}
	s.Load(testbed.Path("testdata", "schema-more.sql"))
	ungranted := s.everything(t)
	// Leave contracts out of the comparison: a contract is marked unsupported if its tables exist but cannot be read.
	ungranted["1.contract"], ungranted["2.contract"] = absent["1.contract"], absent["2.contract"]
	requireSameBytes(t, absent, ungranted)
	s.Exec("GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC")
	requireSameBytes(t, absent, s.everything(t))
	if _, empty := s.schema(t).OptionalParts(); len(empty) > 0 {
		t.Errorf("%v still count as empty", empty)
	}
}

func TestUnusableColumnIsNamedWithWhatToDo(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	s.Exec(`ALTER TABLE offer ALTER startdate TYPE text, DROP precedence; ALTER TABLE catentry ALTER buyable TYPE char(1);
		ALTER TABLE ti_delta_catgroup RENAME action TO "ACTION"`)
	message := fmt.Sprint(shop.RequireTables(t.Context(), s.reader))
	for _, want := range []string{
		"OFFER.STARTDATE has the type text", "change its type to timestamp", "CATENTRY.BUYABLE has the type character",
		"missing columns: OFFER.PRECEDENCE", `RENAME "ACTION" TO action`,
	} {
		if !strings.Contains(message, want) {
			t.Errorf("%q is not in:\n%s", want, message)
		}
	}
}

func TestLookupsKeepTheirIndexesOrDoctorNamesThem(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	missing := func() []string {
		statements, err := shop.MissingIndexes(t.Context(), s.reader, s.schema(t))
		must(t, err)
		return statements
	}
	expectIndexed := func() {
		t.Helper()
		if statements := missing(); len(statements) > 0 {
			t.Fatalf("it wants %v", statements)
		}
		text := s.schema(t).Fit("SELECT name FROM catentdesc WHERE catentry_id = ANY ('{100,200}'::bigint[])")
		var plan string
		s.Exec("SET enable_seqscan = off")
		must(t, s.Conn.QueryRow(t.Context(), "EXPLAIN (FORMAT YAML) "+text).Scan(&plan))
		if !regexp.MustCompile(`Index Cond: .*catentry_id`).MatchString(plan) {
			t.Fatal(plan)
		}
	}
	expectIndexed()
	s.migrate(t, "ora2pg-numeric")
	expectIndexed()
	s.migrate(t, "every-type")
	for _, statement := range missing() {
		s.Exec(statement)
	}
	expectIndexed()
}
