package mirror

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tidelta/internal/testing/records"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/mirrordb"
)

// nextSignal returns the request that the mirror would send to the connector next.
// The argument `awaited` is an earlier request that the connector has not answered, or nil.
func (b *bed) nextSignal(awaited *request, due mirrordb.Due) *request {
	b.t.Helper()
	s := signals{Mirror: &Mirror{tables: b.tables}, applier: b.applier, sent: awaited, pulsedAt: time.Now()}
	next, err := s.choose(b.t.Context(), due)
	testbed.Must(b.t, err)
	return next
}

func TestDb2sFirstSnapshotIsNotIndexedUntilASignalHasBeenAnswered(t *testing.T) {
	b := newBed(t, table("catentry", 1, "catentry_id:bigint price:numeric"))
	values := recorded(t, "db2-3.7.1-on-h2.jsonl")
	const snapshotEnds = 12 // how many records the file has up to the end of Debezium's snapshot
	const answer = 29       // the index of the record in which the connector answers a signal
	b.send(values[:snapshotEnds]...)
	if next := b.nextSignal(nil, mirrordb.Due{}); next == nil || !slices.Equal(next.Tables, []string{pulseTable}) {
		t.Errorf("after the snapshot it sends %+v, want a pulse", next)
	}
	b.send(values[snapshotEnds:answer]...)
	if b.committed.Copied == "" || b.committed.Ready() {
		t.Errorf("before the answer: %+v", b.committed)
	}
	b.send(values[answer])
	if !b.committed.Ready() || b.nextSignal(nil, mirrordb.Due{}) != nil {
		t.Errorf("after the answer: %+v", b.committed)
	}
}

func TestARefreshIsNotLostInASnapshotThatIsUnderWay(t *testing.T) {
	b := newShop(t)
	due := mirrordb.Due{RefreshAsked: 1}
	if next := b.nextSignal(&request{at: time.Now()}, due); next != nil {
		t.Errorf("%+v is sent before the last signal is answered", next)
	}
	refresh := b.nextSignal(&request{at: time.Now().Add(-2 * refreshWaits)}, due)
	if refresh == nil {
		t.Fatal("a signal that was lost holds up the refresh")
	}

	// Omit the first record, which announces the start of the refresh. A connector that is still busy with an earlier signal
	// does not send that record.
	b.send(b.oracle.Snapshot(refresh.ID, map[string][]records.Row{"item": {item(1, 10)}, "other": nil})[1:]...)
	b.expect(prices, "(1,10) (2,10)")
	if again := b.nextSignal(nil, due); !refresh.refreshIsOver(b.committed) || again == nil || again.refresh != 1 {
		t.Errorf("the refresh is not asked for again: %+v", b.committed)
	}
}

func (b *bed) due() mirrordb.Due {
	b.t.Helper()
	due, err := mirrordb.ReadDue(b.t.Context(), b.db)
	testbed.Must(b.t, err)
	return due
}

// The upgrade method runs migration 013, which requests a refresh of the mirror because earlier releases could lose rows.
func (b *bed) upgrade() {
	b.t.Helper()
	migration, err := os.ReadFile(testbed.Path("sql", "migrations", "013_refresh_mirrors.sql"))
	testbed.Must(b.t, err)
	b.Exec(string(migration))
}

func TestAnUpgradeRefreshesAMirrorThatMayHaveLostRows(t *testing.T) {
	b := newShop(t)
	if next := b.nextSignal(nil, b.due()); next != nil {
		t.Fatalf("a new mirror sends %+v", next)
	}
	b.upgrade()
	if b.try(b.oracle.Transaction(priced(1, 10, 11))...) == nil {
		t.Error("a running leader has written over what the migration stored")
	}
	b.restart()
	if next := b.nextSignal(nil, b.due()); next == nil || next.refresh != 1 || b.committed.Incomplete == "" {
		t.Errorf("after the upgrade it sends %+v, with %+v", next, b.committed)
	}
	b.sendRefresh(1, item(1, 11), item(2, 10), item(3, 10))
	b.expect(prices, "(1,11) (2,10) (3,10)")
	if b.committed.Incomplete != "" {
		t.Errorf("after the refresh: %+v", b.committed)
	}
}

func TestAnUpgradeLeavesAStoppedMirrorToItsOperator(t *testing.T) {
	b := newShop(t)
	testbed.Must(t, mirrordb.SaveHealth(t.Context(), b.db, mirrordb.Health{Stopped: "the source's log position has gone back"}))
	b.upgrade()
	b.restart()
	if due := b.due(); due.RefreshAsked != 0 || b.committed.Incomplete == "" {
		t.Errorf("a refresh must be owed and not asked for: %+v, %+v", due, b.committed)
	}
}

func TestAnUpgradeKeepsWhatAnIncompleteMirrorAsksOfItsOperator(t *testing.T) {
	b := newShop(t)
	const asks = "it has new tables or columns"
	b.progress.Incomplete, b.dirty = asks, true
	b.send()
	b.upgrade()
	b.restart()
	if due := b.due(); due.RefreshAsked != 0 || b.committed.Incomplete != asks {
		t.Errorf("after the upgrade: %+v, %+v", due, b.committed)
	}

	// If a refresh is already under way, the upgrade must ask for another. The old release began that refresh, and could lose rows.
	b.Exec("UPDATE tidelta.barrier SET asked = 1 WHERE role = 'refresh'")
	b.upgrade()
	if b.due().RefreshAsked != 2 {
		t.Errorf("no refresh follows the one under way: %+v", b.due())
	}
}

func TestChangesFlowPastARowThatDoesNotFitInARefresh(t *testing.T) {
	b := newShop(t)
	b.upgrade()
	b.restart()
	tooDear := item(2, 10).With("PRICE", "9999999999").With("OWNER", nil)
	b.sendRefresh(1, item(1, 10), tooDear, item(3, 10))
	b.send(b.oracle.Transaction(records.Change{Table: "item", Before: item(1, 10)})...)
	b.expect(prices, "(2,10) (3,10)")
	if !strings.Contains(b.committed.Incomplete, "in the row (2), ITEM.PRICE is 9999999999") || b.committed.RefreshEnded != 1 {
		t.Errorf("the refresh must end and name the row: %+v", b.committed)
	}

	// When the mirror asks the connector to resend some rows, the row with the oversized price may come too.
	// The mirror must not stop.
	b.send(b.oracle.Snapshot("tidelta-rows", map[string][]records.Row{"item": {tooDear}})...)

	mended := tooDear.With("PRICE", "20")
	b.send(b.oracle.Transaction(records.Change{Table: "item", Before: tooDear, After: mended})...)
	b.expect(prices, "(2,20) (3,10)")
	b.sendRefresh(2, mended, item(3, 10))
	if b.committed.Incomplete != "" {
		t.Errorf("after the row is mended: %+v", b.committed)
	}
}

func TestAPulseTellsDb2sDelayFromItsZone(t *testing.T) {
	b := newBed(t, table("item", 1, "id:bigint"))
	b.progress.Copied = b.tables.Digest()
	s := signals{Mirror: &Mirror{tables: b.tables}, applier: b.applier}
	pulseAfterChange := func(id int, seemsLate time.Duration) *request {
		b.send(db2Change(id, id, time.Now().Add(-seemsLate)))
		b.endTransaction()
		b.send()
		s.pulsedAt = time.Time{}
		next, err := s.choose(t.Context(), mirrordb.Due{})
		testbed.Must(t, err)
		return next
	}
	const zones = 5 * time.Hour
	s.sent = pulseAfterChange(1, zones)
	if s.sent == nil {
		t.Fatal("no pulse asks whether the changes are hours late")
	}
	s.sent.at = time.Now()
	testbed.Must(t, s.handleAnswer(t.Context(), mirrordb.Signal{Scanned: true}, mirrordb.Due{}))
	if next := pulseAfterChange(2, zones); next != nil {
		t.Errorf("it sends %+v, though the zone explains their age", next)
	}
	if pulseAfterChange(3, zones+time.Hour) == nil {
		t.Error("no pulse measures a delay that has grown")
	}
}
