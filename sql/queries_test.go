package sql_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/sample"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

var transactionLine = regexp.MustCompile(`(?m)^(BEGIN|LOCK TABLE|COMMIT).*`)

// fillings has what each query that must be filled in is written out for.
var fillings = map[string]any{
	"delta/claim": shop.DeltaTables[0], "delta/observe": shop.DeltaTables[0], "delta/waiting": shop.DeltaTables[0], "delta/waiting_ids": shop.DeltaTables[0],
	"shared/ids": allEntries, "shared/existing": allEntries, "shared/names": allEntries,
	"doctor/has_rows": "catentry", "sample/has_rows": []string{"catentry"},
	"custom/describe": customQuery,
	"custom/read":     map[string]any{"Text": customQuery, "Aliases": "c0, c1", "Columns": []shop.CustomColumn{{Alias: "c1"}, {Alias: "c0", Type: shop.CustomInteger}}},
}

const customQuery = "SELECT catentry_id, partnumber FROM catentry WHERE catentry_id = ANY($1)"

var allEntries = shop.Queries.Get("product/all").Text

// statements returns a database with our schema, and every whole query by name.
func statements(t *testing.T) (*testbed.Database, map[string]string) {
	database := testbed.NewDatabase(t)
	db, err := shop.Open(t.Context(), sql.Config{URL: database.URL})
	testbed.Must(t, err)
	defer db.Close()
	testbed.Must(t, db.Migrate(t.Context(), "auth"))

	texts := map[string]string{}
	for _, table := range shop.Tables {
		for _, report := range table.Reports {
			texts["capture of "+table.Name+" "+string(report.Subject)] = "SELECT " + report.Key + " FROM " + table.Name
		}
	}
	for _, queries := range []*sql.Queries{sql.SessionQueries, shop.Queries, changes.Queries, state.Queries, sample.Queries} {
		for _, name := range queries.Names(sql.Statement) {
			texts[name] = transactionLine.ReplaceAllString(queries.Render(name, fillings[name]).Text, "")
		}
	}
	return database, texts
}

func TestEveryWholeQueryPrepares(t *testing.T) {
	database, texts := statements(t)
	expectAllPrepare(t, database, texts)
}

func refused(t *testing.T, database *testbed.Database, texts map[string]string) map[string]error {
	errs := map[string]error{}
	for name, text := range texts {
		if _, err := database.Conn.PgConn().Prepare(t.Context(), "", text, nil); err != nil {
			errs[name] = err
		}
	}
	return errs
}

var noName, lowerWord = regexp.MustCompile(`--.*|'[^']*'|\.\w+|::\w+|\w+\(|\b(xmin|xmax|ctid)\b`), regexp.MustCompile(`\b[a-z]\w*`)

// bareWords lists the words of a query that could be read as a column of any table.
func bareWords(text string) []string {
	return lowerWord.FindAllString(noName.ReplaceAllString(text, " "), -1)
}

func expectAllPrepare(t *testing.T, database *testbed.Database, texts map[string]string) {
	errs := refused(t, database, texts)
	for _, name := range slices.Sorted(maps.Keys(errs)) {
		t.Errorf("%s: %v", name, errs[name])
	}
}

func TestNoColumnThatAShopAddsMakesAQueryAmbiguous(t *testing.T) {
	database, texts := statements(t)
	// Each table gets a column for every word of the queries that read it. The type has no
	// operators, so a query that silently picks one up fails too.
	for _, table := range append(shop.TableNames(), "ti_delta_catentry", "ti_delta_catgroup") {
		added := map[string]bool{}
		for _, text := range texts {
			if words := bareWords(text); slices.Contains(words, table) {
				for _, word := range words {
					added[`ADD IF NOT EXISTS "`+word+`" point`] = true
				}
			}
		}
		if len(added) > 0 {
			database.Exec("ALTER TABLE " + table + " " + strings.Join(slices.Collect(maps.Keys(added)), ", "))
		}
	}
	expectAllPrepare(t, database, texts)
}

func TestQueriesNeedOnlyTheColumnsThatDoctorAsksFor(t *testing.T) {
	database, texts := statements(t)
	tables, columns := shop.NeededColumns()
	var needed []string
	for i := range tables {
		needed = append(needed, tables[i]+"."+columns[i])
	}
	database.Exec(fmt.Sprintf(`DO $$ DECLARE c record; BEGIN
		FOR c IN SELECT table_name, column_name FROM information_schema.columns
		         WHERE table_schema = 'public' AND table_name = ANY ('{%s}') AND table_name || '.' || column_name <> ALL ('{%s}') LOOP
			EXECUTE format('ALTER TABLE %%I DROP COLUMN %%I CASCADE', c.table_name, c.column_name);
		END LOOP; END $$`, strings.Join(tables, ","), strings.Join(needed, ",")))
	expectAllPrepare(t, database, texts)
}

func TestStandInsHaveTheColumnsOfOurTables(t *testing.T) {
	database, texts := statements(t)
	columns := func(text string) (all []string) {
		statement, err := database.Conn.PgConn().Prepare(t.Context(), "", text, nil)
		testbed.Must(t, err)
		for _, field := range statement.Fields {
			all = append(all, fmt.Sprint(field.Name, field.DataTypeOID))
		}
		return all
	}
	for name, text := range texts {
		table, isStandIn := strings.CutPrefix(name, "absent/")
		if !isStandIn {
			continue
		}
		for _, column := range columns(text) {
			if !slices.Contains(columns("TABLE tidelta."+table), column) {
				t.Errorf("%s has no column %s, of its stand-in's type", table, column)
			}
		}
	}
}
