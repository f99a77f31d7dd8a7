package sql_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/sample"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

var transactionLine = regexp.MustCompile(`(?m)^(BEGIN|LOCK TABLE|COMMIT).*`)

// fillings has sample template data for each query that is a Go template.
var fillings = map[string]any{
	"delta/take": shop.DeltaTables[0], "delta/observe": shop.DeltaTables[0], "delta/waiting": shop.DeltaTables[0], "delta/waiting_ids": shop.DeltaTables[0],
	"shared/ids": allEntries, "shared/existing": allEntries, "shared/names": allEntries,
	"doctor/has_rows": "catentry", "sample/has_rows": []string{"catentry"},
	"sweep/start": swept, "sweep/versions": swept, "sweep/compare": swept,
	"custom/describe": customQuery,
	"custom/read":     map[string]any{"Text": customQuery, "Aliases": "c0, c1", "Columns": []shop.CustomColumn{{Alias: "c1"}, {Alias: "c0", Type: shop.CustomInteger}}},
}

const customQuery = "SELECT catentry_id, partnumber FROM catentry WHERE catentry_id = ANY($1)"

var swept = changes.Reading{Tracked: changes.Tracked{Key: "id"}, Description: changes.Description{
	Relation: "public.catentry", ShapedColumns: "source.catentry_id AS id", DigestColumns: "id AS key, id AS digest, id AS detail",
}}

var allEntries = shop.Queries.Get("product/all").Text

// The statements function migrates the database, and returns every complete SQL statement by name, rewritten by Schema.Fit.
func statements(t *testing.T, database *testbed.Database) map[string]string {
	db, err := shop.Open(t.Context(), sql.Config{URL: database.URL})
	testbed.Must(t, err)
	defer db.Close()
	testbed.Must(t, db.Migrate(t.Context(), "auth"))

	schema, err := shop.ReadSchema(t.Context(), db)
	testbed.Must(t, err)

	texts := map[string]string{}
	for _, table := range shop.Tables {
		for _, report := range table.Reports {
			texts["capture of "+table.Name+" "+string(report.Subject)] = "SELECT " + report.Key + " FROM " + table.Name
		}
	}
	for _, queries := range []*sql.Queries{sql.SessionQueries, shop.Queries, changes.Queries, state.Queries, mirrordb.Queries, sample.Queries} {
		for _, name := range queries.Names(sql.Statement) {
			texts[name] = transactionLine.ReplaceAllString(queries.Render(name, fillings[name]).Text, "")
		}
	}
	for name, text := range texts {
		texts[name] = schema.Fit(text)
	}
	return texts
}

func TestEveryWholeQueryPreparesWithAndWithoutTheOptionalTables(t *testing.T) {
	for _, database := range []*testbed.Database{testbed.NewDatabase(t), testbed.NewBaseDatabase(t)} {
		expectAllPrepare(t, database, statements(t, database))
	}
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

// bareWords lists the unqualified words in a query. PostgreSQL could take any of them for a column name.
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
	testbed.Long(t)
	database := testbed.NewDatabase(t)
	texts := statements(t, database)
	// Simulate a shop that adds columns with clashing names. For each word in a query, add a column of that name
	// to the tables that the query reads. The columns have the type point, which lacks the usual operators, so a
	// query fails if it uses one by accident.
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
