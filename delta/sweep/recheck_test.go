package sweep

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

var receipts = []changes.Receipt{{Subject: shop.SubjectEntry, Action: event.Build, Cause: event.CauseRecheck, Keys: []int64{420}}}

// The work method records that a consumer has just indexed entry 420.
func (s *testShop) work() {
	s.t.Helper()
	work, err := changes.StartWork(s.t.Context(), s.db)
	testbed.Must(s.t, err)
	testbed.Must(s.t, work.File(s.t.Context(), s.db, receipts))
}

// passTime simulates the passing of time. It subtracts the duration from every timestamp that the sweep has recorded.
func (s *testShop) passTime(passed time.Duration) {
	s.Exec(strings.ReplaceAll(`UPDATE tidelta.receipt SET began_at = began_at - PASSED, ended_at = ended_at - PASSED;
		UPDATE tidelta.doubt SET since = since - PASSED, until = until - PASSED;
		UPDATE tidelta.sweep SET scanned_at = scanned_at - PASSED, counted_at = counted_at - PASSED`, "PASSED", "interval '"+passed.String()+"'"))
	for _, sweeper := range []*sweeper{s.sweep.small, s.sweep.large} {
		for _, t := range sweeper.tables {
			t.settledAt = t.settledAt.Add(-passed)
		}
		sweeper.updateSettledAt()
	}
	watched := s.sweep.small.sessions
	watched.readAt = watched.readAt.Add(-passed)
	for pid, idle := range watched.lastIdle {
		watched.lastIdle[pid] = idle.Add(-passed)
	}
}

// The rechecked method runs the sweep and simulates 30 seconds passing. It returns whether the sweep then
// reported entry 420 again.
func (s *testShop) rechecked() bool {
	s.t.Helper()
	s.sweepAll()
	s.passTime(30 * time.Second)
	testbed.Must(s.t, s.sweep.recheck(s.t.Context()))
	return slices.Contains(s.publish(), "recheck product {420}")
}

// hasReliableCounters is false on PostgreSQL 14. There the sweep does not trust PostgreSQL's write counters, so every two
// minutes it rechecks all the keys that have been indexed.
func (s *testShop) hasReliableCounters() bool {
	return s.Int("SELECT current_setting('server_version_num')::integer") >= 150000
}

// newCountedShop returns a shop whose tables have all been swept. It skips the test if PostgreSQL's
// write counters are unreliable.
func newCountedShop(t *testing.T, setUp string) *testShop {
	s := newShop(t, setUp)
	if !s.hasReliableCounters() {
		t.Skip("on PostgreSQL 14 all work is in doubt")
	}
	s.settle()
	return s
}

// The settle method sweeps all writes made so far. It then deletes the sweep's bookkeeping rows, so that no recheck is pending.
func (s *testShop) settle() {
	s.AwaitCounts()
	s.sweepAll()
	s.publish()
	s.Exec("TRUNCATE tidelta.receipt, tidelta.doubt")
}

const manyStocked = `INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', id FROM generate_series(2001, 4000) id;
	INSERT INTO inventory SELECT generate_series(2001, 4000), 1, 1, 1;`

func TestWorkThatMayHaveReadAPassingStateIsRechecked(t *testing.T) {
	for _, captured := range []bool{false, true} {
		s := newShop(t, stocked+manyStocked+`CREATE TABLE kept AS TABLE inventory;
			CREATE TABLE x_rating (entry bigint, votes integer); INSERT INTO x_rating VALUES (420, 1);
			CREATE VIEW x_review AS TABLE x_rating`, reviews)
		if captured {
			s.install()
		}
		for name, passing := range map[string][2]string{
			"a value goes and comes back":   {"UPDATE inventory SET quantity = 0 WHERE catentry_id = 401", "UPDATE inventory SET quantity = 7 WHERE catentry_id = 401"},
			"thousands of values do":        {"UPDATE inventory SET quantity = quantity + 1", "UPDATE inventory SET quantity = quantity - 1"},
			"a table is emptied and loaded": {"TRUNCATE inventory", "INSERT INTO inventory TABLE kept"},
			"a row comes and goes":          {"INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) VALUES (9, 1, 420)", "DELETE FROM offer WHERE offer_id = 9"},
			"a row passes through a key":    {"UPDATE offer SET catentry_id = 420 WHERE offer_id = 1011", "UPDATE offer SET catentry_id = 2001 + txid_current() % 99 WHERE offer_id = 1011"},
			"a name does, beside an image":  {"UPDATE catgrpdesc SET name = '~' || name", "UPDATE catgrpdesc SET name = ltrim(name, '~'), thumbnail = now()"},
			"a store's setting does":        {"UPDATE language SET localename = upper(localename)", "UPDATE language SET localename = lower(left(localename, 2)) || substr(localename, 3)"},
			"a value behind a view does":    {"UPDATE x_rating SET votes = 2", "UPDATE x_rating SET votes = 1"},
		} {
			s.settle()
			s.Exec(unseen(passing[0]))
			s.work()
			s.Exec(unseen(passing[1]))
			s.AwaitCounts()
			if !s.rechecked() {
				t.Errorf("%s, with capture %t: the work is not rechecked", name, captured)
			}
			if s.rechecked() && s.hasReliableCounters() {
				t.Errorf("%s, with capture %t: the work is rechecked again", name, captured)
			}
		}
	}
}

func TestWorkThatCannotHaveReadAPassingStateIsNotRechecked(t *testing.T) {
	s := newCountedShop(t, stocked+manyStocked)
	s.work()
	s.Exec("UPDATE inventory SET quantity = quantity + 1")
	if s.rechecked() {
		t.Error("work is rechecked after changes that the sweep reports itself")
	}

	s.Exec("UPDATE inventory SET quantity = quantity")
	// Wait until the older transactions of other tests have ended. While they are open, the sweep cannot tell that the update
	// committed before s.work, and would recheck the entry.
	written := s.Int("SELECT txid_current()")
	testbed.Must(t, retry.Poll(t.Context(), 20*time.Millisecond, func() (bool, error) {
		return s.Int("SELECT txid_snapshot_xmin(txid_current_snapshot())") > written, nil
	}))
	s.work()
	if s.rechecked() {
		t.Error("work is rechecked that came after a feed of equal values, or before the scan before it")
	}

	s.rechecked()
	if left := s.Int("SELECT count(*) FROM tidelta.receipt"); left > 0 {
		t.Errorf("%d receipts are kept that no doubt can reach", left)
	}
}

func TestWorkThatEndsAfterADoubtWasAppliedIsRechecked(t *testing.T) {
	s := newShop(t, stocked)
	s.settle()
	work, err := changes.StartWork(t.Context(), s.db)
	testbed.Must(t, err)
	s.Exec("UPDATE inventory SET quantity = quantity")
	s.rechecked()
	work.BeganAt = work.BeganAt.Add(-30 * time.Second) // s.rechecked moved all stored times back by 30 s, so move this one too
	testbed.Must(t, work.File(t.Context(), s.db, receipts))
	if !s.rechecked() {
		t.Error("the work is not rechecked")
	}
}

func TestARowThatCameAndWentIsNoticedHoweverLateItIsCounted(t *testing.T) {
	s := newCountedShop(t, stocked)
	loader := testbed.Connect(t, s.URL)
	load := func(statements string) {
		_, err := loader.Exec(t.Context(), statements)
		testbed.Must(t, err)
	}
	load("BEGIN; INSERT INTO inventory VALUES (420, 9, 1, 1); COMMIT AND CHAIN")
	s.work()
	load("DELETE FROM inventory WHERE ffmcenter_id = 9; COMMIT AND CHAIN")
	// Meanwhile, writes by another session keep the sweep scanning and rechecking.
	var rechecks []bool
	for _, change := range []string{"UPDATE inventory SET quantity = quantity + 1", "DELETE FROM listprice", "DELETE FROM massoccece", "DELETE FROM catentryattr", "DELETE FROM stlocds"} {
		s.Exec(change)
		s.AwaitCounts()
		rechecks = append(rechecks, s.rechecked())
	}
	load("COMMIT")
	asLoader := *s.Database
	asLoader.Conn = loader
	asLoader.AwaitCounts()
	s.sweepAll()
	s.passTime(time.Minute)
	rechecks = append(rechecks, s.rechecked(), s.rechecked())
	if want := []bool{false, true, true, false, false, true, false}; !slices.Equal(rechecks, want) {
		t.Errorf("the rechecks are %v, want two prompt ones and one at the end: %v", rechecks, want)
	}
}

func TestAWriteToAQuietTableDoubtsNoOldWork(t *testing.T) {
	s := newCountedShop(t, stocked)
	s.work()
	s.passTime(time.Minute)
	for _, sweeper := range []*sweeper{s.sweep.small, s.sweep.large} {
		testbed.Must(t, sweeper.refresh(t.Context())) // read the write counters, without scanning any table
	}
	s.Exec("DELETE FROM listprice WHERE catentry_id = 401; INSERT INTO listprice VALUES (420, 'CHF', 1)")
	s.AwaitCounts()
	if s.rechecked() {
		t.Error("work is rechecked that was a minute old when the table was still as it had been")
	}
}
