package dependents

import (
	"slices"

	"tidelta/internal/event"
	"tidelta/sql"
)

// nextLevels starts a walk at each reported category, and takes each walk under way one level down.
//
// A walk skips the categories on its trail, since it has rebuilt them and seen their children.
// That holds only for its own change, so walks under way are never merged.
func nextLevels(events []event.Event) []*fanOut {
	down := step{applies: reported, relation: sql.ChildrenOfCategories, kind: event.Category, action: event.Next}
	fanOuts := []*fanOut{newFanOut(down, events)}

	down.applies = always
	for i, e := range events {
		if e.Action == event.Next {
			fanOuts = append(fanOuts, newFanOut(down, events[i:i+1]))
		}
	}
	for _, f := range fanOuts {
		f.underWay = f.causes
	}
	return fanOuts
}

// extendTrail adds a parent to the trail of the "next" message that names its children.
func extendTrail(next, cause *event.Event, parent int64) {
	if next.Trail == nil {
		next.Trail = slices.Clone(cause.Trail)
	}
	next.Trail = append(next.Trail, parent)
}
