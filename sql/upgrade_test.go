package sql

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/tern/v2/migrate"

	"tidelta/internal/testing/testbed"
)

// migrateUntil applies the migrations that come before the file whose name ends in suffix.
func migrateUntil(t *testing.T, database *testbed.Database, suffix string) {
	database.Exec("CREATE SCHEMA tidelta")
	migrator, err := migrate.NewMigrator(t.Context(), testbed.Connect(t, database.URL), "tidelta.schema_version")
	testbed.Must(t, err)
	files, err := fs.Sub(migrationFiles, "migrations")
	testbed.Must(t, err)
	testbed.Must(t, migrator.LoadMigrations(files))
	before := slices.IndexFunc(migrator.Migrations, func(m *migrate.Migration) bool { return strings.HasSuffix(m.Name, suffix) })
	testbed.Must(t, migrator.MigrateTo(t.Context(), int32(before)))
}

func TestDigestsOfPriceRulesMoveOutOfTheLinks(t *testing.T) {
	database := testbed.NewDatabase(t)
	migrateUntil(t, database, "_price_rule_digests.sql")
	// The migration must leave the last row in tidelta.link. That row's parent is a URL keyword's hash, which is -1 by chance.
	database.Exec("INSERT INTO tidelta.link VALUES (-1, -77, 'u'), (-1, 88, 'u'), (400, 420, 'i'), (-1, 5, 'k')")

	db, err := Open(t.Context(), Config{URL: database.URL})
	testbed.Must(t, err)
	defer db.Close()
	testbed.Must(t, db.Migrate(t.Context(), "auth"))

	for statement, want := range map[string][]int64{
		"SELECT digest FROM tidelta.price_rule_digest ORDER BY 1": {-77, 88},
		"SELECT child FROM tidelta.link ORDER BY 1":               {5, 420},
	} {
		if got, err := Values[int64](t.Context(), db, Query{Text: statement}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v: %v", statement, got, want, err)
		}
	}
}
