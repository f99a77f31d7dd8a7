package changes_test

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

func migrated(t *testing.T) (*testbed.Database, *sql.DB) {
	t.Helper()
	database := testbed.NewDatabase(t, testbed.Sample())
	db, err := shop.Open(t.Context(), sql.Config{URL: database.URL})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	testbed.Must(t, db.Migrate(t.Context(), "auth"))
	return database, db
}

func TestTheSecondLookIsBoundedHoweverManyReadersThereAre(t *testing.T) {
	database, db := migrated(t)
	run := func(conn *pgx.Conn, statement string) {
		_, err := conn.Exec(t.Context(), statement)
		testbed.Must(t, err)
	}
	var readers []*pgx.Conn
	for range 6 {
		readers = append(readers, testbed.Connect(t, database.URL))
		run(readers[len(readers)-1], "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	}
	for range 20 {
		database.Exec(`INSERT INTO tidelta.outbox (subject, keys, cause) VALUES ('product', '{420}', 'delta'), ('master_catalog', '{10001}', 'delta')`)
		ids, err := sql.Values[int64](t.Context(), db, sql.Query{Text: "SELECT id FROM tidelta.outbox"})
		testbed.Must(t, err)
		testbed.Must(t, changes.AddPending(t.Context(), db, ids))
		testbed.Must(t, changes.RemoveFromOutbox(t.Context(), db, ids))
	}
	if pending, err := changes.CountPending(t.Context(), db); pending != 2 || err != nil {
		t.Errorf("%d changes are pending, want each once: %v", pending, err)
	}

	expectLook := func(when string, atOnce bool, want ...string) {
		t.Helper()
		_, err := changes.ReportPending(t.Context(), db, atOnce)
		testbed.Must(t, err)
		got, err := sql.Values[string](t.Context(), db, sql.Query{Text: "DELETE FROM tidelta.outbox RETURNING subject || keys::text"})
		slices.Sort(got)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s, the look is at %v, want %v: %v", when, got, want, err)
		}
	}
	expectLook("while all are open", true)
	run(readers[0], "COMMIT")
	expectLook("when the first has ended", false, "product{420}")
	run(readers[1], "COMMIT")
	expectLook("when another has ended", false)
	run(readers[2], "COMMIT")
	database.Exec("UPDATE tidelta.held SET not_before = now()")
	expectLook("after the pause", false, "product{420}")
	run(readers[3], "COMMIT")
	expectLook("for a wait", true, "product{420}")
	run(readers[4], "COMMIT")
	expectLook("when yet another has ended", false)
	run(readers[5], "COMMIT")
	expectLook("when the last has ended", false, "master_catalog{10001}", "product{420}")
	if left := database.Int("SELECT count(*) FROM tidelta.held"); left != 0 {
		t.Errorf("%d rows are still pending", left)
	}
}
