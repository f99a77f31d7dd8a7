// Package dependents widens a change to the things whose documents hold facts of it.
//
// Any snapshot taken after the change will do. A document is sent only once its links are in
// tidelta.link, so if it missed the change, they were recorded before the change was committed.
package dependents

import (
	"context"
	"slices"

	"tidelta/internal/event"
	"tidelta/sql"
)

// LiveLimit is the most ids that one transaction, or one step of widening, puts in the live lane.
const LiveLimit = 100

// step is one way in which a change reaches further.
type step struct {
	applies  func(event.Action) bool
	relation sql.Relation
	kind     event.Kind
	action   event.Action
	// coalesced steps always go to the bulk lane, where a burst of them becomes one rebuild.
	coalesced bool
}

func always(event.Action) bool     { return true }
func reported(a event.Action) bool { return a == event.Update || a == event.Delete }

// steps lists, for each index type, what depends on it. A category's subtree is in hierarchy.go.
var steps = map[event.Kind][]step{
	event.Product: {
		{applies: reported, relation: sql.RelativesOfEntries, kind: event.Product, action: event.Build},
		{applies: always, relation: sql.CategoriesOfEntries, kind: event.Category, action: event.Build, coalesced: true}, // facets
	},
	event.Category: {
		{applies: reported, relation: sql.ParentsOfCategories, kind: event.Category, action: event.Build},
		{applies: event.Action.Widens, relation: sql.EntriesOfCategories, kind: event.Product, action: event.Build},
	},
	event.Attribute: {
		{applies: reported, relation: sql.CarriersOfAttributes, kind: event.Product, action: event.Build},
	},
}

// Widen returns the events that follow from some events of one kind. The caller is rebuilding
// those, so a dependent that is among them is not named again.
func Widen(ctx context.Context, db *sql.DB, kind event.Kind, events []event.Event) ([]event.Event, error) {
	// A dependent of several changes goes under the oldest claim, which every later `wait` covers too.
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.ClaimedAt.Compare(b.ClaimedAt) })

	var fanOuts []*fanOut
	underWay := indexCauses(events, always)
	for _, s := range steps[kind] {
		f := newFanOut(s, events)
		if s.kind == kind {
			f.underWay = underWay
		}
		fanOuts = append(fanOuts, f)
	}
	if kind == event.Category {
		fanOuts = append(fanOuts, nextLevels(events)...)
	}
	if kind == event.Product {
		fanOuts = append(fanOuts, assetsToRead(events)...)
	}

	var questions []*sql.Follow
	for _, f := range fanOuts {
		if len(f.From) > 0 {
			questions = append(questions, &f.Follow)
		}
	}
	if len(questions) == 0 {
		return nil, nil
	}
	if err := db.WithSnapshot(ctx, func(s *sql.Snapshot) error { return s.Follow(ctx, questions...) }); err != nil {
		return nil, err
	}
	var followUps []event.Event
	for _, f := range fanOuts {
		followUps = append(followUps, f.events()...)
	}
	return followUps, nil
}
