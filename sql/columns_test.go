package sql

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/testbed"
)

var transactionLine = regexp.MustCompile(`(?m)^(BEGIN|LOCK TABLE|COMMIT).*`)

// statements returns, by name, every query that a database with our schema can prepare.
func statements(t *testing.T) (*testbed.Database, map[string]string) {
	shop := testbed.NewDatabase(t)
	db, err := Open(t.Context(), Config{URL: shop.URL})
	testbed.Must(t, err)
	defer db.Close()
	testbed.Must(t, db.Migrate(t.Context(), "auth"))

	texts := map[string]string{}
	for _, source := range Sources {
		texts["capture of "+source.Table+" "+string(source.Subject)] = "SELECT " + source.Key + " FROM " + source.Table
	}
	for _, template := range templates().Templates() {
		var text strings.Builder
		if template.Execute(&text, DeltaTables[0]) == nil { // else it is written out for something other than a table
			texts[template.Name()] = transactionLine.ReplaceAllString(text.String(), "")
		}
	}
	for name := range refused(t, shop, texts) { // a part of a query
		delete(texts, name)
	}
	if len(texts) < 200 {
		t.Fatalf("only %d queries could be prepared", len(texts))
	}
	return shop, texts
}

func refused(t *testing.T, shop *testbed.Database, texts map[string]string) map[string]error {
	errs := map[string]error{}
	for name, text := range texts {
		if _, err := shop.Conn.PgConn().Prepare(t.Context(), "", text, nil); err != nil {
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

func expectAllPrepare(t *testing.T, shop *testbed.Database, texts map[string]string) {
	errs := refused(t, shop, texts)
	for _, name := range slices.Sorted(maps.Keys(errs)) {
		t.Errorf("%s: %v", name, errs[name])
	}
}

func TestNoColumnThatAShopAddsMakesAQueryAmbiguous(t *testing.T) {
	shop, texts := statements(t)
	// Each table gets a column for every word of the queries that read it. The type has no
	// operators, so a query that silently picks one up fails too.
	for _, table := range append(SourceTables(), "ti_delta_catentry", "ti_delta_catgroup") {
		added := map[string]bool{}
		for _, text := range texts {
			if words := bareWords(text); slices.Contains(words, table) {
				for _, word := range words {
					added[`ADD IF NOT EXISTS "`+word+`" point`] = true
				}
			}
		}
		if len(added) > 0 {
			shop.Exec("ALTER TABLE " + table + " " + strings.Join(slices.Collect(maps.Keys(added)), ", "))
		}
	}
	expectAllPrepare(t, shop, texts)
}

func TestQueriesNeedOnlyTheColumnsThatDoctorAsksFor(t *testing.T) {
	shop, texts := statements(t)
	tables, columns := neededColumns()
	var needed []string
	for i := range tables {
		needed = append(needed, tables[i]+"."+columns[i])
	}
	shop.Exec(fmt.Sprintf(`DO $$ DECLARE c record; BEGIN
		FOR c IN SELECT table_name, column_name FROM information_schema.columns
		         WHERE table_schema = 'public' AND table_name = ANY ('{%s}') AND table_name || '.' || column_name <> ALL ('{%s}') LOOP
			EXECUTE format('ALTER TABLE %%I DROP COLUMN %%I CASCADE', c.table_name, c.column_name);
		END LOOP; END $$`, strings.Join(tables, ","), strings.Join(needed, ",")))
	expectAllPrepare(t, shop, texts)
}

func TestStandInsHaveTheColumnsOfOurTables(t *testing.T) {
	shop, _ := statements(t)
	columns := func(text string) (all []string) {
		statement, err := shop.Conn.PgConn().Prepare(t.Context(), "", text, nil)
		testbed.Must(t, err)
		for _, field := range statement.Fields {
			all = append(all, fmt.Sprint(field.Name, field.DataTypeOID))
		}
		return all
	}
	for _, table := range standIns() {
		for _, column := range columns(query("absent/" + table)) {
			if !slices.Contains(columns("TABLE tidelta."+table), column) {
				t.Errorf("%s has no column %s, of its stand-in's type", table, column)
			}
		}
	}
}
