package dependents

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/sql/changes"
)

// graph is a fake of the database's dependency queries. If several ids share a dependent, only the first id's answer has it.
type graph map[changes.Relation]map[int64][]int64

func (g graph) answer(questions ...*changes.Question) error {
	for _, q := range questions {
		named := map[int64]bool{}
		for _, from := range q.From {
			ids := slices.DeleteFunc(slices.Clone(g[q.Relation][from]), func(id int64) bool { return named[id] })
			for _, id := range ids {
				named[id] = true
			}
			if len(ids) > 0 {
				q.Reached = append(q.Reached, changes.Reach{From: from, IDs: ids})
			}
		}
	}
	return nil
}

func (g graph) widen(t *testing.T, steps []Step, events ...event.Event) []event.Event {
	t.Helper()
	followUps, err := widen("thing", steps, events, g.answer)
	if err != nil {
		t.Fatal(err)
	}
	return followUps
}

func update(takenAt int64, changed string, ids ...int64) event.Event {
	return event.Event{Kind: "thing", IDs: ids, Action: event.Update, Changed: changed, TakenAt: time.Unix(takenAt, 0), Lane: event.Live}
}

func built(e event.Event) event.Event {
	e.Action = event.Build
	return e
}

func TestWidening(t *testing.T) {
	steps := []Step{
		{When: Reported, Relation: "kin", Kind: "thing", Action: event.Build, Unless: []string{"text.details"}},
		{When: Always, Relation: "shelves", Kind: "shelf", Action: event.Build, Coalesced: true, Unless: []string{"stock"}},
	}
	g := graph{"kin": {1: {2}, 3: {2, 4}}, "shelves": {1: {9}}}
	for name, c := range map[string]struct {
		events []event.Event
		want   []string
	}{
		"a change takes every step":   {[]event.Event{update(5, "", 1)}, []string{"thing [2] live at 5 ", "shelf [9] bulk at 5 "}},
		"a dependent takes only some": {[]event.Event{built(update(5, "", 1))}, []string{"shelf [9] bulk at 5 "}},
		"a dependent of two changes goes under the older time": {
			[]event.Event{update(7, "stock", 1), update(5, "stock", 3)}, []string{"thing [2 4] live at 5 stock"}},
		"one that the round builds anyway is left out": {
			[]event.Event{update(5, "", 3), update(5, "", 2)}, []string{"thing [4] live at 5 "}},
		"unless that is under a later time, which a wait would not cover": {
			[]event.Event{update(5, "", 3), update(7, "", 2)}, []string{"thing [2 4] live at 5 "}},
		"or for a narrower change, which takes fewer steps": {
			[]event.Event{update(5, "", 3), update(4, "stock", 2)}, []string{"thing [2 4] live at 5 "}},
		"a table rules out its details too": {[]event.Event{update(5, "stock.details", 1)}, []string{"thing [2] live at 5 stock.details"}},
		"details rule out only themselves": {
			[]event.Event{update(5, "text.details", 3), update(6, "text", 3)}, []string{"thing [2 4] live at 6 text"}},
		"an older, narrower change of the same id hides nothing": {
			[]event.Event{update(4, "stock", 1), update(5, "unheard-of", 1)},
			[]string{"thing [2] live at 4 stock", "thing [2] live at 5 unheard-of", "shelf [9] bulk at 5 unheard-of"}},
	} {
		var got []string
		for _, e := range g.widen(t, steps, c.events...) {
			got = append(got, fmt.Sprintf("%s %v %s at %d %s", e.Kind, e.IDs, e.Lane, e.TakenAt.Unix(), e.Changed))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAChangeThatTakesNoStepAsksNothing(t *testing.T) {
	steps := []Step{{When: Always, Relation: "kin", Unless: []string{"stock"}}}
	_, err := widen("thing", steps, []event.Event{update(1, "stock", 1)}, func(...*changes.Question) error { return fmt.Errorf("asked") })
	if err != nil {
		t.Error(err)
	}
}

func TestALargeFanOutGoesToTheBulkLaneInPages(t *testing.T) {
	steps := []Step{{When: Reported, Relation: "kin", Kind: "thing", Action: event.Build}}
	for count, want := range map[int]string{LiveLimit: "live:100 ", LiveLimit + 1: "bulk:101 ", event.PageSize + 1: "bulk:250 bulk:1 "} {
		var ids []int64
		for id := range int64(count) {
			ids = append(ids, 2+id)
		}
		got := ""
		for _, e := range (graph{"kin": {1: ids}}).widen(t, steps, update(1, "", 1)) {
			got += fmt.Sprintf("%s:%d ", e.Lane, len(e.IDs))
		}
		if got != want {
			t.Errorf("%d dependents give %q, want %q", count, got, want)
		}
	}
}

func TestAWalkReachesEveryLevelAndEndsOnACycle(t *testing.T) {
	steps := []Step{{When: Reported, Relation: "children", Kind: "thing", Action: event.Next}}
	g := graph{"children": {1: {2, 3}, 2: {4}, 3: {4}, 4: {1, 5}}}
	var levels []string
	for round := []event.Event{update(1, "", 1)}; len(round) > 0 && len(levels) < 10; {
		round = g.widen(t, steps, round...)
		for _, e := range round {
			levels = append(levels, fmt.Sprint(e.IDs))
		}
	}
	if want := []string{"[2 3]", "[4]", "[5]"}; !slices.Equal(levels, want) {
		t.Errorf("the levels are %v, want %v", levels, want)
	}
}
