package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/e2e/links"
	"tidelta/internal/testing/testbed"
)

// encodedAs changes the declared encoding of a shop's database, without converting the stored bytes.
func encodedAs(t *testing.T, s *e2e.Shop, encoding string) {
	s.Exec("UPDATE pg_database SET encoding = pg_char_to_encoding($1) WHERE datname = current_database()", encoding)
	s.Conn = testbed.Connect(t, s.URL)
}

func TestBytesThatAreNotUTF8AreReplaced(t *testing.T) {
	t.Parallel()
	s := e2e.NewShop(t, testbed.Sample())
	encodedAs(t, s, "SQL_ASCII")
	const cafe = `convert_from('\x436166e9', 'SQL_ASCII')`
	s.Exec(fmt.Sprintf("UPDATE catgrpdesc SET name = %s; UPDATE catentdesc SET name = %[1]s WHERE catentry_id = %d", cafe, compass))
	s.Start()
	s.Wait()
	if s.Count("1.product", `{"term":{"name.raw":"Caf\ufffd"}}`) == 0 || s.Count("1.category", `{"term":{"name.raw":"Caf\ufffd"}}`) == 0 {
		t.Errorf("the compass is named %q", nameOf(s, compass))
	}
	s.Must("verify")
}

func TestRecordsAtFault(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	encodedAs(t, shop, "WIN1252")
	extensions := t.TempDir()
	testbed.Must(t, os.Mkdir(filepath.Join(extensions, "product"), 0o755))
	testbed.Must(t, os.WriteFile(filepath.Join(extensions, "product", "review.sql"), []byte("SELECT catentry_id, stars FROM review WHERE catentry_id = ANY($1)"), 0o644))
	shop.Exec("CREATE TABLE review AS SELECT 100::bigint AS catentry_id, 4 AS stars")
	shop.Set("TIDELTA_EXTENSIONS", extensions)
	proxy := shop.ProxyEngine()
	shop.Start()
	shop.Wait()
	run := func(name string, test func(*testing.T, *e2e.Shop)) {
		t.Run(name, func(t *testing.T) {
			defer proxy.Intercept(nil)
			test(t, shop.In(t))
		})
	}
	const weekend = 610

	run("what cannot be read outlives a rebuild, but not its delete or unpublishing", func(t *testing.T, s *e2e.Shop) {
		three := fmt.Sprintf(" WHERE catentry_id IN (%d, %d, %d)", compass, stove, weekend)
		report := e2e.EntryRow(compass, "U") + e2e.EntryRow(stove, "U") + e2e.EntryRow(weekend, "U")
		before := nameOf(s, compass)
		// WIN1252 has no character for the byte 0x81, so PostgreSQL fails when it converts these rows for tidelta.
		s.Exec(`UPDATE catentry SET mfname = convert_from('\x81', 'WIN1252')` + three + report + rename(100, "Beside them"))
		s.Fails(1, "has no equivalent", "wait")
		expectName(t, s, 100, "Beside them")

		s.Exec(fmt.Sprintf("UPDATE catentry SET markfordelete = 1 WHERE catentry_id = %d; UPDATE catentdesc SET published = 0 WHERE catentry_id = %d", stove, weekend) + report)
		s.Fails(1, "dead letters", "wait")
		expect := func() {
			t.Helper()
			expectName(t, s, compass, before)
			expectName(t, s, stove, "")
			expectName(t, s, weekend, "")
		}
		expect()
		s.Must("rebuild", "--store", "1")
		expect()
		s.Fails(1, "unbuildable", "verify")

		s.Change("UPDATE catentry SET mfname = NULL, markfordelete = 0" + three + "; UPDATE catentdesc SET published = 1" + three + report)
		s.Must("verify")
	})

	run("an id whose dependents cannot be found stops no other, and they follow later", func(t *testing.T, s *e2e.Shop) {
		// Make the query for the stove's dependents fail. To do that, replace the table tidelta.link with a view that divides by
		// zero on one row, whose child is the stove (id 420). No other query reads that row.
		s.Exec(`ALTER TABLE tidelta.link RENAME TO real_link; INSERT INTO tidelta.real_link VALUES (0, 420, 'a');
			CREATE VIEW tidelta.link AS SELECT parent, child, kind FROM tidelta.real_link WHERE child <> 420 OR parent <> 0
			UNION ALL SELECT parent / parent, child, 'a'::"char" FROM tidelta.real_link WHERE child = 420 AND parent = 0;
			CREATE FUNCTION keep_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
			CREATE TRIGGER allow_deletes INSTEAD OF DELETE ON tidelta.link FOR EACH ROW EXECUTE FUNCTION keep_row()`)
		mend := sync.OnceFunc(func() {
			s.Exec("DROP VIEW tidelta.link; DELETE FROM tidelta.real_link WHERE parent = 0; ALTER TABLE tidelta.real_link RENAME TO link")
		})
		defer mend()
		s.Exec(rename(stove, "Unwidened") + rename(compass, "Widened"))
		s.Fails(1, "dependents cannot be found", "wait", "--timeout", "1m")
		expectName(t, s, compass, "Widened")
		mend()
		s.Must("dead", "retry")
		e2e.Eventually(t, "the letter is cleared", func() bool { return s.Int("SELECT count(*) FROM tidelta.dead_letter") == 0 })
	})

	run("a batch whose reply does not come in time is halved", func(t *testing.T, s *e2e.Shop) {
		proxy.Intercept(func(w http.ResponseWriter, r *http.Request, body []byte) bool {
			both := isBulk(r) && bytes.Contains(body, []byte("First half")) && bytes.Contains(body, []byte("Second half"))
			if both {
				w.WriteHeader(http.StatusGatewayTimeout)
			}
			return both
		})
		// The extra delta rows make the transaction large enough to be a feed, which the poller publishes in several pages.
		s.Exec(rename(stove, "First half") + rename(compass, "Second half") + "INSERT INTO ti_delta_catentry SELECT 10001, id, 'U' FROM generate_series(5000, 5120) id")
		s.Must("wait", "--timeout", "1m")
		expectName(t, s, stove, "First half")
		expectName(t, s, compass, "Second half")
	})

	run("a custom column that changes its type rebuilds its index type alone", func(t *testing.T, s *e2e.Shop) {
		before := s.Aliases()
		s.Change("ALTER TABLE review ALTER stars TYPE text USING 'four'")
		if s.Count("1.product", `{"term":{"custom.review.stars":"four"}}`) == 0 || s.Aliases()["1.category"] != before["1.category"] {
			t.Errorf("the aliases went from %v to %v", before, s.Aliases())
		}
	})

	run("a type whose index is missing or of an older format is rebuilt without the products", func(t *testing.T, s *e2e.Shop) {
		before := s.Aliases()
		s.MustEngine(http.MethodDelete, "/"+before["1.catalog"], "", nil)
		s.Change("UPDATE tidelta.target SET format = format - 1 WHERE kind = 'category' AND store_id = 2")
		for alias, index := range s.Aliases() {
			if moved, want := index != before[alias], alias == "1.catalog" || alias == "2.category"; moved != want && strings.Contains(alias, ".") {
				t.Errorf("%s moved: %t", alias, moved)
			}
		}
		s.Must("verify")
	})
}

func TestInstanceThatLosesAServerHandsOverItsWork(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	shop.Set("TIDELTA_KAFKA_PARTITIONS", "3")
	noEngine, noDatabase := links.New(t, shop, testbed.Setting(t, "TIDELTA_SEARCH_URL")), links.New(t, shop, testbed.Setting(t, "TIDELTA_SEARCH_URL"))
	leader := noEngine.Shop.Start()
	shop.Wait()
	others := []*e2e.Process{noDatabase.Shop.Start(), shop.Start()}
	for _, instance := range others {
		awaitReady(t, instance)
	}
	shop.Wait()

	noEngine.Engine.Hang()
	noDatabase.Database.Cut()
	shop.Change("UPDATE catentdesc SET name = 'Handed over'; INSERT INTO ti_delta_catentry SELECT 10001, catentry_id, 'U' FROM catentry")
	shop.ExpectModel()
	for instance, says := range map[*e2e.Process]string{leader: "gave up the lead", others[1]: "took the lead"} {
		e2e.Eventually(t, "an instance logs that it "+says, func() bool { return strings.Contains(instance.Log(), says) })
	}
}
