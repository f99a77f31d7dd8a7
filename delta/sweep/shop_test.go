package sweep

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tidelta/delta"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// testShop is the sample shop, with a sweep and no poller: a test reads the outbox itself.
type testShop struct {
	*testbed.Database
	t       *testing.T
	db      *sql.DB
	sweep   *Sweep
	capture changes.Capture
}

func open(t *testing.T, url string) *sql.DB {
	db, err := shop.Open(t.Context(), sql.Config{URL: url})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	return db
}

// newShop runs setUp on the sample shop and starts a sweep. Any warning from a trigger fails the test.
func newShop(t *testing.T, setUp string, custom ...shop.CustomQuery) *testShop {
	t.Helper()
	database := testbed.NewDatabase(t, testbed.Sample())
	database.Exec(setUp)
	// Wait until PostgreSQL's table statistics include the writes above. Otherwise they would appear ten seconds into the test,
	// and the sweep would take them for new writes.
	database.AwaitCounts()
	config, err := pgx.ParseConfig(database.URL)
	testbed.Must(t, err)
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		if notice.SeverityUnlocalized == "WARNING" {
			t.Errorf("the shop is warned: %s", notice.Message)
		}
	}
	database.Conn, err = pgx.ConnectConfig(t.Context(), config)
	testbed.Must(t, err)

	s := &testShop{Database: database, t: t, db: open(t, database.URL)}
	testbed.Must(t, s.db.Migrate(t.Context(), "auth"))
	s.capture = changes.Capture{DB: s.db, Custom: custom}
	s.restart(true)
	return s
}

func (s *testShop) restart(large bool) {
	s.sweep = New(s.db, changes.Track("", shop.Tables, s.capture.Custom), large)
	testbed.Must(s.t, s.sweep.Start(s.t.Context()))
}

func (s *testShop) install() {
	s.t.Helper()
	testbed.Must(s.t, delta.InstallCapture(s.t.Context(), s.capture, "auth"))
	s.expectCapture(changes.CaptureOn)
}

func (s *testShop) expectCapture(want changes.CaptureState) {
	s.t.Helper()
	if got, err := s.capture.State(s.t.Context()); got != want || err != nil {
		s.t.Errorf("capture is %s, want %s: %v", got, want, err)
	}
}

// sweepAll scans every table, ignoring the tables' write counters and the sweep's time budget.
func (s *testShop) sweepAll() {
	s.t.Helper()
	testbed.Must(s.t, s.sweep.SmallRound(s.t.Context(), true))
	if s.sweep.large != nil {
		testbed.Must(s.t, s.sweep.large.round(s.t.Context(), true))
	}
}

// publish empties the outbox as the poller does, and returns the reports.
func (s *testShop) publish() []string {
	s.t.Helper()
	lines, err := sql.Values[string](s.t.Context(), s.db.Raw(), sql.Query{Text: `
		SELECT concat_ws(' ', cause, changed, subject, array_agg(DISTINCT key)) COLLATE "C"
		FROM tidelta.outbox, unnest(keys) key GROUP BY cause, changed, subject ORDER BY 1`})
	testbed.Must(s.t, err)
	ids, err := sql.Values[int64](s.t.Context(), s.db.Raw(), sql.Query{Text: "SELECT id FROM tidelta.outbox"})
	testbed.Must(s.t, err)
	testbed.Must(s.t, changes.RemoveFromOutbox(s.t.Context(), s.db, ids))
	return lines
}

func (s *testShop) expect(change string, want ...string) {
	s.t.Helper()
	s.Exec(change)
	s.sweepAll()
	if got := s.publish(); !slices.Equal(got, want) {
		s.t.Errorf("%s\nreports %q, want %q", change, got, want)
	}
}

// unseen wraps an SQL change so that it fires no triggers, like a change that arrives by logical replication.
func unseen(change string) string {
	return "BEGIN; SET LOCAL session_replication_role = replica;" + change + "; COMMIT;"
}

const stocked = `DELETE FROM inventory; INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity)
	VALUES (420, 1, 1, 5), (420, 2, 1, 6), (401, 1, 1, 7);`
