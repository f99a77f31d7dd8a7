// Package dependents widens a change: it finds the other documents that contain facts of the changed rows.
//
// Any snapshot taken after the change will do. A document is sent only once its links are in tidelta.link, so an
// outdated document is found even if the shop has deleted the link.
//
//	dependents.go  the steps, and Widen
//	fan_out.go     turns the result of one step into events
//	hierarchy.go   walks down a subtree
package dependents

import (
	"context"
	"slices"
	"strings"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/changes"
)

// LiveLimit is the most ids that a transaction or a step puts in the live lane. More would delay small changes.
const LiveLimit = 100

// Step leads from changed ids to their dependents, which get an event with Kind and Action. An event with the action
// Next takes the same step again, one level down.
type Step struct {
	When     func(event.Event) bool
	Relation changes.Relation
	Kind     event.Kind
	Action   event.Action
	// Unless lists the values of event.Event.Changed that skip this step. "catgrpdesc" also covers "catgrpdesc.details".
	Unless []string
	// Coalesced steps always go to the bulk lane, which builds an id once for a burst of events.
	Coalesced bool
	Scans     bool // see changes.Question
}

func (s Step) rulesOut(changed string) bool {
	table, _, _ := strings.Cut(changed, ".")
	return slices.Contains(s.Unless, changed) || slices.Contains(s.Unless, table)
}

// Always picks every event.
func Always(event.Event) bool { return true }

// Reported picks the reported changes, and not their follow-ups.
func Reported(e event.Event) bool { return e.Action == event.Update || e.Action == event.Delete }

// Widening picks the reported changes, and the levels of a walk down a hierarchy.
func Widening(e event.Event) bool { return e.Action != event.Build }

// ReportedLive picks the changes of small transactions.
func ReportedLive(e event.Event) bool { return Reported(e) && e.Lane == event.Live }

// NotReportedLive is the opposite of ReportedLive.
func NotReportedLive(e event.Event) bool { return !ReportedLive(e) }

// Widen returns events for the dependents of events of one kind. It leaves out the events' own ids.
func Widen(ctx context.Context, db *sql.DB, kind event.Kind, steps []Step, events []event.Event) ([]event.Event, error) {
	return widen(kind, steps, events, func(questions ...*changes.Question) error {
		return db.WithSnapshot(ctx, func(s *sql.Snapshot) error { return changes.Follow(ctx, s, questions...) })
	})
}

func widen(kind event.Kind, steps []Step, events []event.Event, answer func(...*changes.Question) error) ([]event.Event, error) {
	// A dependent of several changes inherits the oldest TakenAt, so that a `wait` for any of the changes covers it.
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.TakenAt.Compare(b.TakenAt) })

	// A dependent's event inherits Changed, which decides the steps that it skips. So handle each value of Changed
	// separately.
	var fanOuts []*fanOut
	var seen []string
	for _, e := range events {
		if !slices.Contains(seen, e.Changed) {
			seen = append(seen, e.Changed)
			fanOuts = append(fanOuts, fanOutsOf(e.Changed, kind, steps, events)...)
		}
	}

	var questions []*changes.Question
	for _, f := range fanOuts {
		if len(f.From) > 0 {
			questions = append(questions, &f.Question)
		}
	}
	if len(questions) == 0 {
		return nil, nil
	}
	if err := answer(questions...); err != nil {
		return nil, err
	}
	var followUps []event.Event
	for _, f := range fanOuts {
		followUps = append(followUps, f.events()...)
	}
	return followUps, nil
}

func fanOutsOf(changed string, kind event.Kind, steps []Step, round []event.Event) (fanOuts []*fanOut) {
	events := slices.DeleteFunc(slices.Clone(round), func(e event.Event) bool { return e.Changed != changed })
	underWay := indexCauses(round, func(e event.Event) bool { return e.Changed == changed || e.Changed == "" })
	for _, s := range steps {
		switch {
		case s.rulesOut(changed):
		case s.Action == event.Next:
			fanOuts = append(fanOuts, nextLevels(s, events)...)
		default:
			f := newFanOut(s, events)
			if s.Kind == kind {
				f.underWay = underWay
			}
			fanOuts = append(fanOuts, f)
		}
	}
	return fanOuts
}
