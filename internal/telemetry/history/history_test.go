package history

import (
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
)

func installed(t *testing.T) (*testbed.Database, *sql.DB) {
	shop := testbed.NewDatabase(t, testbed.Sample())
	db, err := sql.Open(t.Context(), sql.Config{URL: shop.URL})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	testbed.Must(t, db.Migrate(t.Context(), "auth"))
	return shop, db
}

func TestOnlyAnEntrysOwnChangeAwaitsThePoller(t *testing.T) {
	shop, db := installed(t)
	shop.Exec("INSERT INTO ti_delta_catentry VALUES (10001, 100, 'U'), (10001, 420, 'F')")
	testbed.Must(t, db.Report(t.Context(), sql.SubjectEntry, []int64{300}, event.Update, event.CauseRequest))
	for id, want := range map[int64]bool{100: true, 300: true, 420: false} {
		if got, err := db.AwaitsPoller(t.Context(), sql.Thing{Kind: event.Product, ID: id}); err != nil || got != want {
			t.Errorf("entry %d: got %t, %v", id, got, err)
		}
	}
}

func TestPushedCategoryIsFoundByIdentifierAndByID(t *testing.T) {
	_, db := installed(t)
	testbed.Must(t, db.PushCategories(t.Context(), 1, []sql.PushedCategory{{ID: 90001, Identifier: "Flash sale"}}))
	want := sql.Thing{Kind: event.Category, ID: 90001, Name: "Flash sale"}
	for _, text := range []string{"Flash sale", "90001"} {
		if things, err := Find(t.Context(), db, text); err != nil || len(things) != 1 || things[0] != want {
			t.Errorf("%q finds %+v, %v", text, things, err)
		}
	}
}

func TestHistoryIsSummedUpAndBounded(t *testing.T) {
	ctx := t.Context()
	_, db := installed(t)
	now, err := db.Now(ctx)
	testbed.Must(t, err)
	row := func(lane event.Lane, id int64, age time.Duration) sql.HistoryRow {
		ended := now.Add(-age)
		return sql.HistoryRow{Kind: event.Product, Lane: lane, IDs: []int64{id}, BeganAt: ended.Add(-time.Second), EndedAt: ended, Stages: []int64{300_000, 700_000}}
	}
	rows := []sql.HistoryRow{row(event.Live, 100, 2*Age), row(event.Live, 420, 0)}
	for id := range int64(5) {
		rows = append(rows, row(event.Bulk, id, time.Duration(9-id)*time.Second))
	}
	route := sql.Route{Step: sql.Indexed, Kind: event.Product, Lane: event.Bulk}
	testbed.Must(t, db.AddHistory(ctx, rows, map[sql.Route]sql.Flow{route: {IDs: 600, Documents: 1200}}))
	testbed.Must(t, db.TrimHistory(ctx, 2, Age, FlowAge))

	changes, err := Recent(ctx, db, 10)
	testbed.Must(t, err)
	if len(changes) != 3 || changes[0].Name != "STOVE" || changes[0].Slowest != Claim || changes[1].ID != 4 || changes[2].ID != 3 {
		t.Errorf("want the recent live change and the feed's last two, got %+v", changes)
	}
	points, err := db.Latencies(ctx, time.Hour, time.Millisecond)
	if err != nil || len(points) != 3 || points[2].Lane != event.Live || points[2].P95 != 1000 {
		t.Errorf("latencies: %+v, %v", points, err)
	}
	rates, err := db.Rates(ctx, FlowAge)
	if err != nil || len(rates) != 1 || rates[0] != (sql.Rate{Route: route, IDs: 2, Documents: 4}) {
		t.Errorf("rates: %+v, %v", rates, err)
	}
}
