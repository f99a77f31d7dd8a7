package dependents

import (
	"cmp"
	"slices"

	"tidelta/internal/event"
	"tidelta/sql/changes"
)

// causes maps each id to the oldest event that contains it.
type causes map[int64]*event.Event

// indexCauses maps each id to its oldest event e for which applies(e) is true. The events must be sorted by TakenAt.
func indexCauses(events []event.Event, applies func(event.Event) bool) causes {
	byID := causes{}
	for i, e := range events {
		for _, id := range e.IDs {
			if applies(e) && byID[id] == nil {
				byID[id] = &events[i]
			}
		}
	}
	return byID
}

// fanOut is a database query that finds the dependents of changed ids for one Step. It also has the events that reported the ids.
type fanOut struct {
	changes.Question
	step   Step
	causes causes
	// underWay has the ids whose documents are being built anyway, so they need no further event.
	underWay causes
}

func newFanOut(s Step, events []event.Event) *fanOut {
	f := &fanOut{Question: changes.Question{Relation: s.Relation, Scans: s.Scans}, step: s, causes: indexCauses(events, s.When)}
	for i, e := range events {
		for _, id := range e.IDs {
			if f.causes[id] == &events[i] {
				f.From = append(f.From, id)
				f.FirstTakenAt = cmp.Or(f.FirstTakenAt, e.TakenAt)
			}
		}
	}
	return f
}

// The events method returns new events for the dependents that the query found. Each new event follows from one original event.
func (f *fanOut) events() []event.Event {
	var followUps []event.Event
	position := map[*event.Event]int{}
	for _, reach := range f.Reached {
		cause := f.causes[reach.From]
		if _, ok := position[cause]; !ok {
			position[cause] = len(followUps)
			followUps = append(followUps, cause.FollowUp(f.step.Kind, f.step.Action, cause.Lane, nil))
		}
		followUp := &followUps[position[cause]]
		for _, id := range reach.IDs {
			if other := f.underWay[id]; other == nil || other.TakenAt.After(cause.TakenAt) {
				followUp.IDs = append(followUp.IDs, id)
			}
		}
		if f.step.Action == event.Next {
			if followUp.Trail == nil {
				followUp.Trail = slices.Clone(cause.Trail)
			}
			followUp.Trail = append(followUp.Trail, reach.From)
		}
	}

	var pages []event.Event
	for _, followUp := range followUps {
		followUp.IDs = slices.DeleteFunc(followUp.IDs, func(id int64) bool { return slices.Contains(followUp.Trail, id) })
		if f.step.Coalesced || len(followUp.IDs) > LiveLimit {
			followUp.Lane = event.Bulk
		}
		pages = append(pages, followUp.Pages(event.PageSize)...)
	}
	return pages
}
