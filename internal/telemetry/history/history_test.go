package history

import (
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

func installed(t *testing.T) (*testbed.Database, *sql.DB) {
	database := testbed.NewDatabase(t, testbed.Sample())
	db, err := shop.Open(t.Context(), sql.Config{URL: database.URL})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	testbed.Must(t, db.Migrate(t.Context(), "auth"))
	return database, db
}

func TestOnlyAnEntrysOwnChangeAwaitsThePoller(t *testing.T) {
	database, db := installed(t)
	database.Exec("INSERT INTO ti_delta_catentry VALUES (10001, 100, 'U'), (10001, 420, 'F')")
	testbed.Must(t, changes.Report(t.Context(), db, shop.SubjectEntry, []int64{300}, event.Update, event.CauseRequest))
	for id, want := range map[int64]bool{100: true, 300: true, 420: false} {
		if got, err := state.AwaitsPoller(t.Context(), db, state.Thing{Kind: index.Product, ID: id}); err != nil || got != want {
			t.Errorf("entry %d: got %t, %v", id, got, err)
		}
	}
}

func TestPushedCategoryIsFoundByIdentifierAndByID(t *testing.T) {
	_, db := installed(t)
	testbed.Must(t, state.PushCategories(t.Context(), db, 1, []state.PushedCategory{{ID: 90001, Identifier: "Flash sale"}}))
	want := state.Thing{Kind: index.Category, ID: 90001, Name: "Flash sale"}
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
	row := func(lane event.Lane, id int64, age time.Duration) state.HistoryRow {
		ended := now.Add(-age)
		return state.HistoryRow{Kind: index.Product, Lane: lane, IDs: []int64{id}, BeganAt: ended.Add(-time.Second), EndedAt: ended, Stages: []int64{300_000, 700_000}}
	}
	rows := []state.HistoryRow{row(event.Live, 100, 2*Age), row(event.Live, 420, 0)}
	for id := range int64(5) {
		rows = append(rows, row(event.Bulk, id, time.Duration(9-id)*time.Second))
	}
	route := state.Route{Step: state.Indexed, Kind: index.Product, Lane: event.Bulk}
	testbed.Must(t, state.AddHistory(ctx, db, rows, map[state.Route]state.Flow{route: {IDs: 600, Documents: 1200}}))
	testbed.Must(t, state.TrimHistory(ctx, db, 2, Age, FlowAge))

	changes, err := Recent(ctx, db, 10)
	testbed.Must(t, err)
	if len(changes) != 3 || changes[0].Name != "STOVE" || changes[0].Slowest != Take || changes[1].ID != 4 || changes[2].ID != 3 {
		t.Errorf("want the recent live change and the feed's last two, got %+v", changes)
	}
	points, err := state.Latencies(ctx, db, time.Hour, time.Millisecond)
	if err != nil || len(points) != 3 || points[2].Lane != event.Live || points[2].P95 != 1000 {
		t.Errorf("latencies: %+v, %v", points, err)
	}
	rates, err := state.Rates(ctx, db, FlowAge)
	if err != nil || len(rates) != 1 || rates[0] != (state.Rate{Route: route, IDs: 2, Documents: 4}) {
		t.Errorf("rates: %+v, %v", rates, err)
	}
}
