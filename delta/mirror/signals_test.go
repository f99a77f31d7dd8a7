package mirror

import (
	"slices"
	"testing"
	"time"

	"tidelta/internal/testing/records"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/mirrordb"
)

// nextSignal returns what would be sent while the answer to another request, if there is one, is awaited.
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
	const snapshotEnds, answer = 12, 29
	b.send(values[:snapshotEnds]...)
	if next := b.nextSignal(nil, mirrordb.Due{}); next == nil || !slices.Equal(next.Tables, []string{pulseTable}) {
		t.Errorf("after the snapshot it sends %+v, want a pulse", next)
	}
	if b.send(values[snapshotEnds:answer]...); b.committed.Copied == "" || b.committed.Ready() {
		t.Errorf("before the answer: %+v", b.committed)
	}
	if b.send(values[answer]); !b.committed.Ready() || b.nextSignal(nil, mirrordb.Due{}) != nil {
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

	// The connector was still busy with the earlier signal, so it reports no start for this one.
	b.send(b.oracle.Snapshot(refresh.ID, map[string][]records.Row{"item": {item(1, 10)}, "other": nil})[1:]...)
	b.expect(prices, "(1,10) (2,10)")
	if again := b.nextSignal(nil, due); !refresh.refreshIsOver(b.committed) || again == nil || again.refresh != 1 {
		t.Errorf("the refresh is not asked for again: %+v", b.committed)
	}
}
