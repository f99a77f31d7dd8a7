package sql_test

import (
	"testing"

	"tidelta/internal/testing/testbed"
	"tidelta/sql"
)

func TestEveryTableOfOursCanBePublished(t *testing.T) {
	database := testbed.NewDatabase(t)
	database.Exec("CREATE PUBLICATION everything FOR ALL TABLES")
	db, err := sql.Open(t.Context(), sql.Config{URL: database.URL})
	testbed.Must(t, err)
	defer db.Close()
	testbed.Must(t, db.Migrate(t.Context(), "auth"))

	keyless, err := sql.Values[string](t.Context(), db, sql.Query{Text: `
		SELECT relname FROM pg_class WHERE relnamespace = 'tidelta'::regnamespace AND relkind IN ('r', 'p')
		AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)`})
	if err != nil || len(keyless) > 0 {
		t.Errorf("these tables have no primary key, so they refuse updates and deletes: %v, %v", keyless, err)
	}
}
