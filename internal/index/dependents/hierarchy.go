package dependents

import "tidelta/internal/event"

// nextLevels starts a walk down the category tree at each reported category, and moves each existing walk down one level. Each
// level is published as an event, so a walk survives a crash and the consumers share the work.
//
// A walk skips the categories that it has already visited. Two walks are never merged, because a category that was rebuilt for
// one walk's change may not yet reflect the other's.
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
