package dependents

import (
	"slices"

	"tidelta/internal/event"
)

// nextLevels starts a walk at each reported category, and takes each walk under way one level down. Each level is an
// event, so a walk survives a crash and spreads over the consumer group.
//
// A walk skips the categories on its trail, which it has already rebuilt. They were rebuilt for that walk's change
// only, so two walks are never merged.
func nextLevels(down Step, events []event.Event) []*fanOut {
	fanOuts := []*fanOut{newFanOut(down, events)}

	down.When = Always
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

// extendTrail adds a parent to the trail of the event that names the parent's children.
func extendTrail(next, cause *event.Event, parent int64) {
	if next.Trail == nil {
		next.Trail = slices.Clone(cause.Trail)
	}
	next.Trail = append(next.Trail, parent)
}
