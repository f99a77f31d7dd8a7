package history

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/state"
)

func TestAChangeShowsOnceUnderItsRealCause(t *testing.T) {
	database, db := installed(t)
	start := time.Now().Add(-time.Hour).Truncate(time.Second)
	wrote := func(cause event.Cause, began, ended time.Duration) state.HistoryRow {
		return state.HistoryRow{
			Kind: index.Product, Lane: event.Live, IDs: []int64{420}, Cause: cause, Stages: []int64{1},
			BeganAt: start.Add(began * time.Second), EndedAt: start.Add(ended * time.Second),
		}
	}
	skipped := func(cause event.Cause, began, ended time.Duration) state.HistoryRow {
		row := wrote(cause, began, ended)
		row.Unwritten = row.IDs
		return row
	}
	const delta, capture, sweep = event.CauseDelta, event.CauseCapture, event.CauseSweep
	type rows = []state.HistoryRow
	for name, c := range map[string]struct {
		rows rows
		want string // the causes that are shown, newest first
	}{
		"the sweep repeats a delta row":       {rows{wrote(delta, 1, 2), skipped(sweep, 3, 9)}, "delta"},
		"a second look repeats it":            {rows{wrote(delta, 1, 2), skipped(event.CauseSecondLook, 3, 4)}, "delta"},
		"a cause that is not known does":      {rows{wrote(delta, 1, 2), skipped("new", 3, 4)}, "delta"},
		"the sweep shares its round":          {rows{wrote(delta, 1, 2), wrote(sweep, 0, 2)}, "delta"},
		"the sweep comes first":               {rows{wrote(sweep, 0, 2), skipped(delta, 1, 3)}, "delta"},
		"capture comes first":                 {rows{wrote(capture, 1, 2), skipped(delta, 1, 3)}, "capture"},
		"capture sees two tables":             {rows{wrote(capture, 1, 2), wrote(delta, 1, 2), wrote(capture, 1, 2)}, "delta"},
		"the sweep finds another change":      {rows{wrote(delta, 1, 2), wrote(sweep, 0, 9)}, "sweep, delta"},
		"a later delta row changes nothing":   {rows{wrote(sweep, 0, 2), skipped(delta, 3, 4)}, "delta unchanged, sweep"},
		"a person asks while a change is due": {rows{wrote(event.CauseRequest, 1, 2), skipped(delta, 1, 3)}, "delta unchanged, request"},
	} {
		database.Exec("TRUNCATE tidelta.history")
		testbed.Must(t, state.AddHistory(t.Context(), db, c.rows, nil))
		recent, err := Recent(t.Context(), db, 10)
		testbed.Must(t, err)
		own, err := Of(t.Context(), db, index.Product, 420, 10)
		testbed.Must(t, err)
		last, err := Of(t.Context(), db, index.Product, 420, 1)
		testbed.Must(t, err)
		newest, _, _ := strings.Cut(c.want, ",")
		if causes(recent) != c.want || causes(own) != c.want || causes(last) != newest {
			t.Errorf("%s: the recent changes are %q, its own %q and its last %q, want %q", name, causes(recent), causes(own), causes(last), c.want)
		}
	}
}

func causes(changes []Change) string {
	var all []string
	for _, c := range changes {
		all = append(all, fmt.Sprint(c.Cause, strings.Repeat(" unchanged", c.Unwritten)))
	}
	return strings.Join(all, ", ")
}
