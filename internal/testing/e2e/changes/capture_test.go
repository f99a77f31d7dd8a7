package changes

import (
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestCapture(t *testing.T) {
	shop, _ := e2e.Indexed(t, testbed.Sample())
	run := func(name string, test func(t *testing.T, s *e2e.Shop)) {
		t.Run(name, func(t *testing.T) { test(t, shop.In(t)) })
	}
	withCapture := func(name string, test func(t *testing.T, s *e2e.Shop)) {
		run(name, func(t *testing.T, s *e2e.Shop) {
			if s.Int("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'inventory'::regclass AND NOT tgisinternal") == 0 {
				s.Must("capture", "install")
			}
			test(t, s)
		})
	}
	triggers := func(s *e2e.Shop) int { return s.Int("SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal") }

	run("install gives up rather than block the shop", func(t *testing.T, s *e2e.Shop) {
		busy := open(t, s, "BEGIN; UPDATE inventory SET quantity = quantity")
		s.Fails(1, "Still to do: inventory", "capture", "install")
		busy.exec("COMMIT")
		if report := s.Status(); report.Capture != "partial" || report.OK {
			t.Errorf("capture is %s, and the problems are %q", report.Capture, report.Problems)
		}
	})

	run("remove leaves no trigger, and sql prints what a DBA can run instead", func(t *testing.T, s *e2e.Shop) {
		s.Must("capture", "remove")
		if left := triggers(s); left != 0 {
			t.Fatalf("%d triggers are left", left)
		}
		script := s.With("TIDELTA_DATABASE_URL", "").Must("capture", "sql")
		if strings.Contains(strings.ToUpper(script), "NOTIFY") {
			t.Error("NOTIFY takes a lock on every commit")
		}
		s.Change(script)
		if got := s.Status().Capture; got != "on" {
			t.Errorf("capture is %s", got)
		}
	})

	withCapture("a role with no rights on our schema changes a link alone, and stock", func(t *testing.T, s *e2e.Shop) {
		clerk := session{t, testbed.Connect(t, s.Role("GRANT ALL ON ALL TABLES IN SCHEMA public TO %[1]s"))}
		clerk.exec("DELETE FROM catgpenrel WHERE catentry_id = 300; UPDATE inventory SET quantity = 7")
		clerk.exec("INSERT INTO seourl VALUES (90, 'ProductToken', '9999999999999999999'), (91, 'ProductToken', 'x')")
		s.Wait()
		s.Expect("1.product", "1--1-10001-301", "type", "")
		s.ExpectModel()
	})

	withCapture("serializable transactions do not fail each other through us", func(t *testing.T, s *e2e.Shop) {
		const begin = "BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off;"
		first := open(t, s, begin+"UPDATE catentdesc SET name = 'One' WHERE catentry_id = 420 AND language_id = -1")
		second := open(t, s, begin+"UPDATE listprice SET listprice = 1 WHERE catentry_id = 401")
		first.exec("INSERT INTO inventory VALUES (420, 77, 1, 1); COMMIT")
		second.exec("INSERT INTO inventory VALUES (401, 77, 1, 1); COMMIT")
		s.Wait()
		s.ExpectModel()
	})

	withCapture("a write succeeds while the outbox is locked or broken", func(t *testing.T, s *e2e.Shop) {
		locker := open(t, s, "BEGIN; LOCK tidelta.outbox")
		s.Exec(rename(420, "Past the lock"))
		locker.exec("ROLLBACK")
		s.Exec("BEGIN; ALTER TABLE tidelta.outbox ADD CHECK (false) NOT VALID; UPDATE catentdesc SET name = 'x'; ROLLBACK")
		s.Change(e2e.EntryRow(420, "U"))
	})

	withCapture("a captured setting does not force a rebuild that would empty a store", func(t *testing.T, s *e2e.Shop) {
		whole := s.Count("1.product", e2e.All)
		s.Exec("UPDATE storerel SET state = 0 WHERE store_id = 1 AND streltyp_id = -4")
		s.Fails(1, "--force", "wait")
		if left := s.Count("1.product", e2e.All); left != whole {
			t.Errorf("%d of %d documents are left", left, whole)
		}
		s.Change("UPDATE storerel SET state = 1 WHERE store_id = 1 AND streltyp_id = -4")
		s.ExpectModel()
	})

	withCapture("a truncated table is indexed without a rebuild", func(t *testing.T, s *e2e.Shop) {
		runs := s.Int("SELECT count(*) FROM tidelta.run")
		s.Change("TRUNCATE inventory, massoccece, offer CASCADE")
		s.ExpectModel()
		if now := s.Int("SELECT count(*) FROM tidelta.run"); now != runs {
			t.Errorf("there were %d rebuilds", now-runs)
		}
	})
}
