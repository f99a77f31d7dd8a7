package sql

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testbed"
)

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
		for _, table := range DeltaTables {
			var text strings.Builder
			if template.Execute(&text, table) == nil { // else it is written out for something other than a table
				texts[template.Name()+" "+table.Name] = regexp.MustCompile(`(?m)^(BEGIN|LOCK TABLE|COMMIT).*`).ReplaceAllString(text.String(), "")
			}
		}
	}
	for name := range refused(t, shop, texts) { // a part of a query
		delete(texts, name)
	}
	if len(texts) < 300 {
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

func expectAllPrepare(t *testing.T, shop *testbed.Database, texts map[string]string) {
	errs := refused(t, shop, texts)
	for _, name := range slices.Sorted(maps.Keys(errs)) {
		t.Errorf("%s: %v", name, errs[name])
	}
}

func TestNoColumnThatAShopAddsMakesAQueryAmbiguous(t *testing.T) {
	shop, texts := statements(t)
	shop.Widen("public")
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
		         WHERE table_schema = 'public' AND table_name || '.' || column_name <> ALL ('{%s}') LOOP
			EXECUTE format('ALTER TABLE %%I DROP COLUMN %%I CASCADE', c.table_name, c.column_name);
		END LOOP; END $$`, strings.Join(needed, ",")))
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
		if ours, empty := columns("TABLE tidelta."+table), columns(query("absent/"+table)); !slices.Equal(ours, empty) {
			t.Errorf("%s has the columns %v, and its stand-in %v", table, ours, empty)
		}
	}
}
