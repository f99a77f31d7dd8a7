package dependents

import (
	"slices"

	"tidelta/internal/event"
)

// nextLevels starts a walk down the tree at each reported category, and moves each running walk one level down. Each
// level is an event, so a walk survives a crash and spreads over the consumer group.
//
// A walk skips the categories that it has passed. They were rebuilt only for that walk's change, so two walks are never
// merged.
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

func extendTrail(next, cause *event.Event, parent int64) {
	if next.Trail == nil {
		next.Trail = slices.Clone(cause.Trail)
	}
	next.Trail = append(next.Trail, parent)
}
