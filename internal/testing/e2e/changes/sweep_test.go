package changes

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestUnreportedAndNarrowedChanges(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	// The sweep is on. Healing rests for an hour after its first pass, so only the sweep can find unreported changes.
	shop.Must("capture", "install")
	shop.Set("TIDELTA_SWEEP", "", "TIDELTA_HEAL_RATE", "", "TIDELTA_HEAL_REST", "1h")
	shop.Start()
	shop.Wait()
	e2e.Eventually(t, "healing rests", func() bool { return shop.Int("SELECT passes FROM tidelta.healing") > 0 })
	run := func(name string, test func(t *testing.T, s *e2e.Shop)) {
		t.Run(name, func(t *testing.T) { test(t, shop.In(t)) })
	}
	named := func(s *e2e.Shop, kind event.Kind, since time.Time) (ids []int64) {
		for _, e := range append(s.Events(kind, event.Live, since), s.Events(kind, event.Bulk, since)...) {
			// Ignore recheck events. The first subtest deletes rows, which makes the sweep recheck the ids indexed at startup.
			// Those events may arrive during any later subtest.
			if !e.Cause.Traits().Rechecks {
				ids = append(ids, e.IDs...)
			}
		}
		slices.Sort(ids)
		return slices.Compact(ids)
	}

	run("changes made with triggers off show with no command", func(t *testing.T, s *e2e.Shop) {
		replica := open(t, s, "SET session_replication_role = replica;"+rename(420, "Replicated")+`; DELETE FROM inventory WHERE catentry_id <> 420;
			INSERT INTO massoccece VALUES (9000, 'X-SELL', 301, 201, 1, 1, 1); UPDATE offerprice SET price = price + 1`)
		testbed.Must(t, replica.conn.Close(t.Context())) // closing flushes PostgreSQL's write counters, which the sweep reads
		e2e.Eventually(t, "the sweep has found them", func() bool { return len(s.Differences()) == 0 })
		s.Wait()
		if report := s.Status(); report.Healing.Healed != 0 || report.Sweep.Tables == 0 || !strings.Contains(s.Must("status"), "Sweep") {
			t.Errorf("healing is %+v, and the sweep %+v", report.Healing, report.Sweep)
		}
	})

	run("equal values give no event and no rebuild", func(t *testing.T, s *e2e.Shop) {
		since, runs := time.Now(), s.Int("SELECT count(*) FROM tidelta.run")
		s.Change("UPDATE store SET status = status; UPDATE catentdesc SET name = name; UPDATE catentry SET lastupdate = now()")
		if ids, now := named(s, index.Product, since), s.Int("SELECT count(*) FROM tidelta.run"); len(ids) > 0 || now != runs {
			t.Errorf("events name %v, and there were %d rebuilds", ids, now-runs)
		}
	})

	run("a captured setting rebuilds once, though the sweep sees it too", func(t *testing.T, s *e2e.Shop) {
		runs := s.Int("SELECT count(*) FROM tidelta.run")
		s.Change("UPDATE storeent SET identifier = 'Renamed' WHERE storeent_id = 2")
		s.Wait()
		if now := s.Int("SELECT count(*) FROM tidelta.run"); now != runs+1 {
			t.Errorf("there were %d rebuilds", now-runs)
		}
		s.ExpectModel()
	})

	run("stock reaches neither associations nor facets", func(t *testing.T, s *e2e.Shop) {
		s.Change("INSERT INTO massoccece VALUES (9001, 'ACCESSORY', 501, 202, 1, 1, 1)")
		since := time.Now()
		s.Change("INSERT INTO inventory VALUES (202, 77, 1, 3)")
		e2e.Eventually(t, "its product is rebuilt", func() bool { return s.LiveHistoryNames(200, since) })
		entries, categories := named(s, index.Product, since), named(s, index.Category, since)
		if s.LiveHistoryNames(501, since) || slices.Contains(entries, 501) || len(categories) > 0 {
			t.Errorf("events name the entries %v and the categories %v", entries, categories)
		}
		s.ExpectModel()
	})

	run("a top category's image reaches nothing below it", func(t *testing.T, s *e2e.Shop) {
		since := time.Now()
		s.Change("UPDATE catgrpdesc SET thumbnail = 'new.png' WHERE catgroup_id = 1")
		if entries, categories := named(s, index.Product, since), named(s, index.Category, since); len(entries) > 0 || !slices.Equal(categories, []int64{1}) {
			t.Errorf("events name the entries %v and the categories %v", entries, categories)
		}
		s.ExpectModel()
	})
}
