package sweep

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"tidelta/internal/retry"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

var reviews = shop.CustomQuery{
	Text:    "SELECT catentry_id, field1, count(*) FROM catentry JOIN x_review ON entry = catentry_id GROUP BY 1, 2",
	Watches: []shop.Watch{{Table: "x_review", Column: "entry", Subject: shop.SubjectEntry}},
}

func TestCaptureAndTheSweepReportWhatChangedOnce(t *testing.T) {
	for _, cause := range []string{"sweep", "capture"} {
		t.Run(cause, func(t *testing.T) {
			s := newShop(t, stocked+"CREATE TABLE x_review (entry bigint, body json)", reviews)
			if cause == "capture" {
				s.install()
			}
			equalValues := "UPDATE store SET status = status + 1; UPDATE catentry SET lastupdate = now(), field2 = 1;"
			for _, table := range shop.Tables {
				equalValues += fmt.Sprintf("UPDATE %s SET %s = %[2]s;", table.Name, table.Key[0].Name)
			}
			s.expect(equalValues)
			for _, step := range [][2]string{
				{"UPDATE inventory SET quantity = 7 WHERE quantity <> 7", "inventory product {420}"},
				{"UPDATE inventory SET quantity = ffmcenter_id WHERE catentry_id = 420", "inventory product {420}"},
				{"UPDATE inventory SET quantity = 3 - quantity WHERE catentry_id = 420", "inventory product {420}"}, // the two rows swap quantities
				{"UPDATE inventory SET catentry_id = 201 WHERE catentry_id = 401", "inventory product {201,401}"},
				{"DELETE FROM inventory WHERE catentry_id = 201", "inventory product {201}"},
				{"INSERT INTO inventory VALUES (301, 1, 1, 1)", "inventory product {301}"},
				{"TRUNCATE inventory", "inventory product {301,420}"},
				{"UPDATE listprice SET listprice = -listprice WHERE catentry_id = 401", "listprice product {401}"},
				{"UPDATE catgrpdesc SET thumbnail = 'new.png' WHERE catgroup_id = 1", "catgrpdesc.details category {1}"},
				{"UPDATE catgrpdesc SET thumbnail = 'newer.png', name = 'New' WHERE catgroup_id = 1", "catgrpdesc category {1}"},
				{"UPDATE language SET localename = 'en_GB' WHERE language_id = -1", "language language {-1}"},
				{`INSERT INTO x_review VALUES (420, '{}'), (420, '{}'), (NULL, '{}')`, "product {420}"},
			} {
				s.expect(step[0], cause+" "+step[1])
			}
			s.expect("UPDATE catentry SET field1 = 9 WHERE catentry_id = 401", cause+" product {401}")
			s.expect("VACUUM FULL catgrpdesc")
		})
	}
}

func TestATableWhoseFirstScanFailsIsReportedWholeOnceItIsMended(t *testing.T) {
	s := newShop(t, `CREATE TABLE x_rating (entry bigint, votes integer); INSERT INTO x_rating VALUES (420, 0), (401, 1);
		CREATE VIEW x_review AS SELECT entry, 1 / votes AS weight FROM x_rating`, reviews)
	s.expect("UPDATE x_rating SET votes = 1", "sweep product {401,420}")
}

func TestTheSweepFindsWhatCaptureMissed(t *testing.T) {
	s := newShop(t, stocked)
	s.install()
	s.expect(unseen("UPDATE inventory SET quantity = 1 WHERE catentry_id = 401"), "sweep inventory product {401}")
	s.expect("UPDATE inventory SET quantity = 8;"+unseen("DELETE FROM inventory WHERE ffmcenter_id = 2"),
		"capture inventory product {401,420}", "sweep inventory product {420}")

	// The capture triggers report an inserted row, but miss its deletion. The table then looks unchanged to the sweep.
	// The sweep must still report the row's key, because the row may have been indexed in between.
	for _, published := range []bool{true, false} {
		s.Exec("INSERT INTO inventory VALUES (201, 1, 1, 1)")
		want := []string{"capture inventory product {201}", "sweep inventory product {201}"}
		if published {
			s.publish()
			want = want[1:]
		}
		s.expect(unseen("DELETE FROM inventory WHERE catentry_id = 201"), want...)
		s.expect("SELECT")
	}
	if left := s.Int("SELECT count(*) FROM tidelta.sweep_captured"); left != 0 {
		t.Errorf("%d notes of capture's are left", left)
	}

	// If a change is made while tidelta is stopped, the sweep finds it after the next start.
	s.Exec(unseen("DELETE FROM inventory; DELETE FROM attr WHERE attr_id = 13"))
	s.restart(true)
	s.expect("SELECT", "sweep attr everything {13}", "sweep inventory product {401,420}")
}

func TestWithTheSweepOffTheSmallTablesAreStillSwept(t *testing.T) {
	s := newShop(t, stocked)
	s.install()
	s.restart(false)
	s.expect(unseen("DELETE FROM inventory WHERE catentry_id = 401; UPDATE attrdesc SET name = 'Fit' WHERE attr_id = 12"), "sweep attrdesc attribute {12}")
	s.expect("DELETE FROM inventory", "capture inventory product {420}")
	if left := s.Int("SELECT count(*) FROM tidelta.sweep_captured"); left != 0 {
		t.Errorf("%d notes of capture's are kept for no sweep", left)
	}
}

func TestAChangeBeforeALargeTableHasDigestsIsNotLost(t *testing.T) {
	// The sweep judges a table's size by the planner's estimate, so the test raises that estimate.
	s := newShop(t, stocked+"UPDATE pg_class SET reltuples = 1e6 WHERE relname = 'inventory'")
	if s.Int("SELECT count(*) FROM tidelta.sweep_bucket WHERE places IS NULL") != 2 {
		t.Fatal("the first scan has made the digests of a large table")
	}
	s.Exec("DELETE FROM inventory WHERE catentry_id = 401")
	s.sweepAll()
	if s.Int("SELECT count(*) FROM tidelta.outbox WHERE 401 = ANY (keys) AND NOT 420 = ANY (keys)") != 1 {
		t.Errorf("the reports are %q, want the bucket of 401 alone", s.publish())
	}
	s.publish()
	for s.Int("SELECT count(*) FROM tidelta.sweep_bucket WHERE places IS NULL") > 0 {
		s.sweep.large.budget = newBudget(1)
		s.expect("SELECT")
	}
	s.expect("UPDATE inventory SET quantity = 0", "sweep inventory product {420}")
}

func TestOnlyATableWhoseCountersMovedIsRead(t *testing.T) {
	s := newShop(t, stocked)
	// due runs the sweep once and reports whether it wanted to scan the table. The table is locked meanwhile, so any attempt to
	// scan it fails and leaves the table in the sweep's list of due tables.
	due := func() bool {
		s.Exec("BEGIN; LOCK inventory")
		defer s.Exec("COMMIT")
		s.sweep.large.budget = newBudget(1)
		testbed.Must(t, s.sweep.large.round(t.Context(), false))
		behind, err := changes.ReadSweepBehind(t.Context(), s.db)
		testbed.Must(t, err)
		return slices.Contains(behind.Due, "inventory") && behind.Seconds > 0
	}
	eventually := func(what string, isTrue func() bool) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if retry.Poll(ctx, 50*time.Millisecond, func() (bool, error) { return isTrue(), nil }) != nil {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
	for _, change := range []string{"UPDATE inventory SET quantity = 0 WHERE catentry_id = 401", "TRUNCATE inventory", "SELECT pg_stat_reset()"} {
		eventually("it is left alone", func() bool { s.sweepAll(); return !due() })
		writer := testbed.Connect(t, s.URL)
		_, err := writer.Exec(t.Context(), change)
		testbed.Must(t, err)
		testbed.Must(t, writer.Close(t.Context())) // closing the session makes PostgreSQL update its write counters
		eventually("it is due after "+change, due)
	}
	if got, want := s.publish(), []string{"sweep inventory product {401,420}"}; !slices.Equal(got, want) {
		t.Errorf("the reports are %q, want %q", got, want)
	}
}

func TestMigratedSchemasAreCapturedAndSwept(t *testing.T) {
	for file, step := range map[string][2]string{
		"one-view":       {"UPDATE attrvaldesc_base SET image1 = 'x' WHERE attrval_id = 9000", "sweep attrvaldesc value {9000}"},
		"ora2pg-numeric": {"UPDATE attrvaldesc SET integervalue = -5 WHERE attrval_id = 9000", "capture attrvaldesc value {9000}"},
		"upper-tables":   {`UPDATE "ATTRVALDESC" SET image1 = 'x' WHERE attrval_id = 9000`, "capture attrvaldesc value {9000}"},
		"upper-columns":  {`UPDATE attrvaldesc SET "IMAGE1" = 'x' WHERE "ATTRVAL_ID" = 9000`, "capture attrvaldesc value {9000}"},
		"flags-boolean":  {"UPDATE attr SET facetable = NOT facetable WHERE attr_id = 12", "capture attr attribute {12}"},
	} {
		t.Run(file, func(t *testing.T) {
			migration, err := os.ReadFile(testbed.Path("testdata", "migrated", file+".sql"))
			testbed.Must(t, err)
			s := newShop(t, `INSERT INTO attrval VALUES (9000, 12, 'x', 1, 1);
				INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, integervalue) VALUES (9000, -1, 12, 5);`+string(migration))
			s.install()
			s.expect(step[0], step[1])
		})
	}
}

func TestTheBudgetLimitsWorkToItsShare(t *testing.T) {
	for _, step := range []time.Duration{10 * time.Millisecond, 3 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			b, worked := newBudget(largeShare), time.Duration(0)
			time.Sleep(time.Hour) // the budget must not save up a whole idle hour to spend later
			for end := time.Now().Add(time.Hour); time.Now().Before(end); time.Sleep(largeRest) {
				for b.left() > 0 {
					time.Sleep(step)
					worked += step
					b.spend(step)
				}
			}
			if share := worked.Hours(); share > largeShare+0.002 || share < largeShare-0.002 {
				t.Errorf("steps of %v take %.3f of the time", step, share)
			}
		})
	}
}
