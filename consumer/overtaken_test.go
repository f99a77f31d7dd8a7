package consumer

import (
	"slices"
	"testing"

	"tidelta/internal/event"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/state"
)

func TestOnlyADependentThatWasBuiltSinceItsChangeIsLeftOut(t *testing.T) {
	database, db := migrated(t)
	// The id 1 is confirmed in both indexes that are written. 2 is unconfirmed in one, 3 is missing from one, and 4 is older there.
	database.Exec(`
		INSERT INTO tidelta.target (name, kind, store_id, state, run_id, format, recipe, ledger_key)
		SELECT name, kind, 1, state, gen_random_uuid(), 1, '', key
		FROM (VALUES ('a', 'product', 'serving', 1), ('b', 'product', 'incoming', 2), ('c', 'product', 'previous', 3), ('d', 'category', 'serving', 4))
		     AS target (name, kind, state, key);
		INSERT INTO tidelta.ledger (ledger_key, source_id, ticket, confirmed)
		VALUES (1, 1, 20, true), (2, 1, 20, true), (1, 2, 20, true), (2, 2, 20, false), (1, 3, 20, true), (1, 4, 20, true), (2, 4, 5, true)`)

	dependents := func(ticket int64) event.Event {
		return event.Event{Kind: "product", IDs: []int64{1, 2, 3, 4}, Action: event.Build, Cause: event.CauseDelta, Ticket: ticket}
	}
	reported, repair := dependents(10), dependents(10)
	reported.Action, repair.Cause = event.Update, event.CauseRepair
	for name, c := range map[string]struct {
		events []event.Event
		want   []int64
	}{
		"a change before the build":          {[]event.Event{dependents(10)}, []int64{1}},
		"a change after it":                  {[]event.Event{dependents(20)}, nil},
		"one before and one after":           {[]event.Event{dependents(20), dependents(10)}, nil},
		"one before and one without ticket":  {[]event.Event{dependents(0), dependents(10)}, nil},
		"a report, which widening relies on": {[]event.Event{reported}, nil},
		"a repair":                           {[]event.Event{repair}, nil},
	} {
		got, err := coalesce(c.events)[0].overtaken(t.Context(), db)
		testbed.Must(t, err)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v are left out, want %v", name, got, c.want)
		}
	}

	redo := coalesce([]event.Event{dependents(10)})[0]
	redo.failedWriting = true
	if got, err := redo.overtaken(t.Context(), db); err != nil || len(got) > 0 {
		t.Errorf("a redo leaves out %v (%v), want none", got, err)
	}

	var before, after int64
	testbed.Must(t, db.WithTicket(t.Context(), func(s *sql.Snapshot) error { before = s.Ticket; return nil }))
	last, err := state.LastTicket(t.Context(), db)
	testbed.Must(t, err)
	testbed.Must(t, db.WithTicket(t.Context(), func(s *sql.Snapshot) error { after = s.Ticket; return nil }))
	if last < before || last >= after {
		t.Errorf("the last ticket is %d, between the tickets %d and %d", last, before, after)
	}
}
