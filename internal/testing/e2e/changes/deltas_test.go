// Package changes tests that every kind of change reaches the index, however the shop reports the change.
package changes

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const stove = "1--1-10001-420"

func rename(entry int64, name string) string {
	return fmt.Sprintf("UPDATE catentdesc SET name = '%s' WHERE catentry_id = %d AND language_id = -1", name, entry)
}

// A session is a second connection to the shop's database, for transactions that stay open.
type session struct {
	t    *testing.T
	conn *pgx.Conn
}

func open(t *testing.T, s *e2e.Shop, sql string) session {
	t.Helper()
	other := session{t, testbed.Connect(t, s.URL)}
	other.exec(sql)
	return other
}

func (s session) exec(sql string) {
	s.t.Helper()
	_, err := s.conn.Exec(s.t.Context(), sql)
	testbed.Must(s.t, err)
}

func nameArrives(t *testing.T, s *e2e.Shop, name string) {
	t.Helper()
	e2e.Eventually(t, "the stove is named "+name, func() bool { return s.Field("1.product", stove, "name.raw") == `"`+name+`"` })
}

func TestDeltaRows(t *testing.T) {
	shop, instance := e2e.Indexed(t, testbed.Sample())
	run := func(name string, test func(t *testing.T, s *e2e.Shop)) {
		t.Run(name, func(t *testing.T) { test(t, shop.In(t)) })
	}

	run("a transaction that writes its row early and commits late is indexed", func(t *testing.T, s *e2e.Shop) {
		slow := open(t, s, "BEGIN; INSERT INTO ti_delta_catentry VALUES (10001, 420, 'U', '2001-01-01');"+rename(420, "Late"))
		s.Change(rename(401, "Prompt") + e2e.EntryRow(401, "U"))
		s.Expect("1.product", "1--1-10001-401", "name.raw", `"Prompt"`)
		slow.exec("COMMIT")
		nameArrives(t, s, "Late")
	})

	const unlessThere = `; INSERT INTO ti_delta_catentry SELECT 10001, 420, 'U' WHERE NOT EXISTS (SELECT FROM ti_delta_catentry WHERE catentry_id = 420)`
	for name, feed := range map[string]struct{ beforeClaim, afterClaim, commit string }{
		"read committed": {"BEGIN;" + rename(420, "Fed 1") + unlessThere, "SELECT", "COMMIT"},
		// This feed has no lock on the delta table when the poller deletes the delta row. The feed's database snapshot still
		// shows the deleted row, so the feed does not write a new one.
		"repeatable read": {"BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1", rename(420, "Fed 2") + unlessThere, "COMMIT"},
		"two-phase":       {"BEGIN;" + rename(420, "Fed 3") + unlessThere + "; PREPARE TRANSACTION '" + shop.Env + "'", "SELECT", "COMMIT PREPARED '" + shop.Env + "'"},
	} {
		run("a feed that relies on a row that we take is indexed: "+name, func(t *testing.T, s *e2e.Shop) {
			s.Exec(rename(420, "Before"))
			s.Must("pause")
			s.Exec(e2e.EntryRow(420, "U"))
			other := open(t, s, feed.beforeClaim)
			s.Must("resume")
			s.Wait()
			s.Expect("1.product", stove, "name.raw", `"Before"`)
			other.exec(feed.afterClaim)
			other.exec(feed.commit)
			e2e.Eventually(t, "the feed's name arrives", func() bool { return strings.HasPrefix(s.Field("1.product", stove, "name.raw"), `"Fed`) })
		})
	}

	run("a committed row that an open feed has locked is indexed meanwhile", func(t *testing.T, s *e2e.Shop) {
		s.Must("pause")
		s.Exec(rename(420, "Committed") + e2e.EntryRow(420, "U"))
		feed := open(t, s, "BEGIN; UPDATE ti_delta_catentry SET lastupdate = now()")
		s.Must("resume")
		s.Wait()
		s.Expect("1.product", stove, "name.raw", `"Committed"`)
		feed.exec("ROLLBACK")
	})

	run("changes flow and wait returns while a dump stays open", func(t *testing.T, s *e2e.Shop) {
		dump := open(t, s, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK ti_delta_catentry, catentry IN ACCESS SHARE MODE; SELECT 1")
		s.Change(rename(420, "During the dump") + e2e.EntryRow(420, "U"))
		s.Expect("1.product", stove, "name.raw", `"During the dump"`)
		if s.Status().Backlog.SecondLook == 0 {
			t.Error("nothing is pending for a second look")
		}
		dump.exec("COMMIT")
		e2e.Eventually(t, "no id is pending", func() bool { return s.Int("SELECT count(*) FROM tidelta.held") == 0 })
	})

	run("the database decides, whatever the action says", func(_ *testing.T, s *e2e.Shop) {
		s.Change("UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 502" + e2e.EntryRow(502, "U") + e2e.EntryRow(502, "D") +
			rename(501, "Back again") + e2e.EntryRow(501, "D") + e2e.EntryRow(999, "U") + e2e.CategoryRow(999, "U") +
			rename(201, "Previewed") + e2e.EntryRow(201, "A") + rename(202, "Unknown") + e2e.EntryRow(202, "x") +
			rename(301, "Null") + "; INSERT INTO ti_delta_catentry VALUES (10001, 301, NULL, 'infinity')")
		s.Expect("1.product", "1--1-10001-501", "name.raw", `"Back again"`)
		s.ExpectModel()
	})

	run("another indexer's locks and markers are left, and not waited on", func(t *testing.T, s *e2e.Shop) {
		s.Change(e2e.EntryRow(-1, "P") + e2e.EntryRow(420, "P") + e2e.CategoryRow(-1, "U") + rename(420, "Past the lock") + e2e.EntryRow(420, "U"))
		s.Expect("1.product", stove, "name.raw", `"Past the lock"`)
		if left := s.Int("SELECT (SELECT count(*) FROM ti_delta_catentry) + (SELECT count(*) FROM ti_delta_catgroup)"); left != 3 {
			t.Errorf("%d delta rows are left, want the 3 markers", left)
		}
	})

	run("a bundle deleted with only a D row leaves its components", func(t *testing.T, s *e2e.Shop) {
		since := time.Now()
		s.Change("DELETE FROM catentry WHERE catentry_id = 600" + e2e.EntryRow(600, "D") +
			"UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 610" + e2e.EntryRow(610, "D"))
		s.Expect("1.product", stove, "relationship.container", "")
		var updated []int64
		for _, e := range s.Events(index.Product, event.Live, since) {
			if !e.Trace.IsValid() {
				t.Errorf("%+v has no trace context", e)
			}
			if e.Action == event.Update {
				updated = append(updated, e.IDs...)
			}
		}
		slices.Sort(updated)
		if !slices.Equal(slices.Compact(updated), []int64{301, 401, 410, 420}) {
			t.Errorf("U events name %v, want the components", updated)
		}
		s.ExpectModel()
	})

	for _, step := range []struct{ name, sql string }{
		{"an entry unlinked from a sales category, reported by the category", "DELETE FROM catgpenrel WHERE catgroup_id = 22" + e2e.CategoryRow(22, "U")},
		{"an entry unlinked from a sales category, reported by the entry", "DELETE FROM catgpenrel WHERE catgroup_id = 2 AND catalog_id = 10502" + e2e.EntryRow(100, "U")},
		{"a sales category deleted", "DELETE FROM catgroup WHERE catgroup_id = 21" + e2e.CategoryRow(21, "D")},
		{"an item moved to another product", "UPDATE catentrel SET catentry_id_parent = 300 WHERE catentry_id_child = 201" + e2e.EntryRow(201, "U")},
		{"a category moved", "UPDATE catgrprel SET catgroup_id_parent = 1 WHERE catgroup_id_child = 5" + e2e.CategoryRow(5, "U")},
		{"a category given a second parent", "INSERT INTO catgrprel VALUES (10001, 7, 5)" + e2e.CategoryRow(7, "U")},
	} {
		run(step.name+" leaves nothing stale", func(_ *testing.T, s *e2e.Shop) {
			s.Change(step.sql)
			s.ExpectModel()
		})
	}

	run("a cycle is walked once and reported once", func(t *testing.T, s *e2e.Shop) {
		s.Change("INSERT INTO catgrprel VALUES (10001, 6, 1)" + e2e.CategoryRow(1, "U"))
		s.Change("UPDATE catgrpdesc SET name = 'Round' WHERE catgroup_id = 5" + e2e.CategoryRow(5, "U"))
		s.ExpectModel()
		notices := s.Status().Notices
		if logged := strings.Count(instance.Log(), "form a cycle"); logged != 1 || len(notices) != 1 || notices[0].Key != "1 5 6" {
			t.Errorf("the cycle is logged %d times, and status has %+v", logged, notices)
		}
		s.Change("DELETE FROM catgrprel WHERE catgroup_id_child = 1" + e2e.CategoryRow(6, "U"))
		if notices := s.Status().Notices; len(notices) > 0 {
			t.Errorf("the cycle is gone, but status has %+v", notices)
		}
	})

	run("none of that took a rebuild", func(t *testing.T, s *e2e.Shop) {
		if report := s.Status(); len(report.Runs) != 1 || !report.OK {
			t.Errorf("runs %+v, problems %q", report.Runs, report.Problems)
		}
	})
}

func TestOffersStartAndEndByTheClock(t *testing.T) {
	s, instance := e2e.Indexed(t, testbed.Sample())
	passed := func(column string) func() bool {
		return func() bool {
			return s.Int("SELECT count(*) FROM offer WHERE offer_id = 9000 AND "+column+" < now() AT TIME ZONE 'UTC'") == 1
		}
	}
	priceArrives := func(price, ofBundle string) {
		t.Helper()
		e2e.Eventually(t, "the stove costs "+price, func() bool {
			return s.Field("1.product", stove, "prices.offer.usd") == price && s.Field("1.product", "1--1-10001-600", "prices.offer.usd") == ofBundle
		})
	}
	s.Exec(`INSERT INTO offer (offer_id, tradeposcn_id, catentry_id, precedence, startdate)
		SELECT 9000, min(tradeposcn_id), 420, 99, now() AT TIME ZONE 'UTC' + '3 s' FROM offer WHERE catentry_id = 420;
		INSERT INTO offerprice VALUES (9000, 'USD', 40)` + e2e.EntryRow(420, "U"))
	priceArrives("40", "88")

	// On a slow machine the offer may end before the instance has stopped. If so, try again with a later end date.
	for seconds := 3; ; seconds *= 2 {
		s.Change(fmt.Sprintf("UPDATE offer SET enddate = now() AT TIME ZONE 'UTC' + '%d s' WHERE offer_id = 9000", seconds) + e2e.EntryRow(420, "U"))
		instance.Stop()
		if !passed("enddate")() {
			break
		}
		instance = s.Start()
	}
	s.Expect("1.product", stove, "prices.offer.usd", "40")
	e2e.Eventually(t, "the offer has ended", passed("enddate"))
	s.Start()
	priceArrives("54", "102")
}

func TestShareLeavesTheDeltaTablesToAnotherIndexer(t *testing.T) {
	s := e2e.NewShop(t, testbed.Sample())
	s.Set("TIDELTA_DELTAS", "share", "TIDELTA_DATABASE_URL",
		s.Role("GRANT SELECT ON ALL TABLES IN SCHEMA public TO %[1]s; GRANT CREATE ON DATABASE "+s.Name+" TO %[1]s"))
	s.Start()
	s.Wait()

	s.Exec(rename(420, "Appeared") + e2e.EntryRow(420, "U"))
	nameArrives(t, s, "Appeared")
	s.Exec(rename(420, "Touched") + "; UPDATE ti_delta_catentry SET lastupdate = lastupdate")
	nameArrives(t, s, "Touched")

	s.Change(rename(420, "Found a row") + e2e.EntryRow(420, "U"))
	s.Expect("1.product", stove, "name.raw", `"Found a row"`)
	if left := s.Int("SELECT count(*) FROM ti_delta_catentry"); left != 1 {
		t.Fatalf("%d delta rows are left, want 1", left)
	}
	s.Exec(rename(420, "Removed") + e2e.EntryRow(420, "U") + "DELETE FROM ti_delta_catentry")
	nameArrives(t, s, "Removed")
}

func TestSmallTablesAreSweptWithoutCaptureOrHealing(t *testing.T) {
	testbed.Long(t)
	s, _ := e2e.Indexed(t, testbed.Sample())
	s.Exec(`UPDATE attrvaldesc SET stringvalue = 'Lichen' WHERE stringvalue = 'Moss';
		UPDATE attrdesc SET name = 'Fit' WHERE attr_id = 12; UPDATE facet SET sequence = sequence + 10;
		UPDATE catalogdsc SET name = 'Gear'; UPDATE qtyunitdsc SET description = 'kilo'`)
	e2e.Eventually(t, "the changes are noticed with no command", func() bool { return len(s.Differences()) == 0 })
	if runs := s.Status().Runs; len(runs) != 1 {
		t.Errorf("that needs no rebuild, but the runs are %+v", runs)
	}

	s.Change("INSERT INTO storelang VALUES (2, -3); UPDATE tradeposcn SET markfordelete = 1 WHERE tradeposcn_id = 1; DELETE FROM attr WHERE attr_id = 13")
	s.ExpectModel()
	s.Change("UPDATE storeent SET markfordelete = 1 WHERE storeent_id = 2")
	s.ExpectModel()
}
