// Package dependents finds the dependents of a change: the other documents that contain data from the changed rows.
//
// The queries may use any database snapshot taken after the change, even if the shop has since deleted a relation such as a
// bundle's component. That works because a document's relations are copied to tidelta.link before the document is indexed.
//
//	dependents.go  Step, which is one rule for finding dependents, and Widen, which applies the rules
//	fan_out.go     turns the result of one Step into events
//	hierarchy.go   walks down a category's subtree
package dependents

import (
	"context"
	"slices"
	"strings"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/changes"
)

// LiveLimit is the most ids that one transaction or one Step may put in the live lane. More would delay small changes.
const LiveLimit = 100

// Step is one rule for finding dependents. If When accepts an event, the Step follows Relation from the event's ids. The ids found
// get a new event with this Kind and Action. If Action is Next, their own dependents are found in turn.
type Step struct {
	When     func(event.Event) bool
	Relation changes.Relation
	Kind     event.Kind
	Action   event.Action
	// This Step is skipped if Unless lists the changed table (event.Event.Changed). "catgrpdesc" also covers "catgrpdesc.details".
	Unless []string
	// If Coalesced is set, the dependents always go to the bulk lane, where a burst of events for one id is built only once.
	Coalesced bool
	Scans     bool // the query may have to scan whole tables; see changes.Question
}

func (s Step) rulesOut(changed string) bool {
	table, _, _ := strings.Cut(changed, ".")
	return slices.Contains(s.Unless, changed) || slices.Contains(s.Unless, table)
}

// Always accepts every event. It and the functions below are values for Step.When.
func Always(event.Event) bool { return true }

// Reported accepts an event that reports an update or a delete. It rejects the events that Steps create for dependents.
func Reported(e event.Event) bool { return e.Action == event.Update || e.Action == event.Delete }

// Widening accepts every event that can have dependents: an update, a delete, or event.Next, which walks down a category's subtree.
func Widening(e event.Event) bool { return e.Action != event.Build }

// ReportedLive accepts the reported changes in the live lane, which come from small transactions.
func ReportedLive(e event.Event) bool { return Reported(e) && e.Lane == event.Live }

// NotReportedLive is the opposite of ReportedLive.
func NotReportedLive(e event.Event) bool { return !ReportedLive(e) }

// Widen returns new events for the dependents of the ids in `events`. Every given event must have the Kind `kind`.
// Widen omits a dependent that the given events already cover.
func Widen(ctx context.Context, db *sql.DB, kind event.Kind, steps []Step, events []event.Event) ([]event.Event, error) {
	return widen(kind, steps, events, func(questions ...*changes.Question) error {
		return db.WithSnapshot(ctx, func(s *sql.Snapshot) error { return changes.Follow(ctx, s, questions...) })
	})
}

func widen(kind event.Kind, steps []Step, events []event.Event, answer func(...*changes.Question) error) ([]event.Event, error) {
	// Sort oldest first, so that a dependent of several changes inherits the oldest change's TakenAt time.
	// Otherwise `tidelta wait` for that change could return before the dependent is indexed.
	events = slices.SortedStableFunc(slices.Values(events), func(a, b event.Event) int { return a.TakenAt.Compare(b.TakenAt) })

	// Group the events by their Changed field, because that field decides which Steps are skipped, and dependents inherit it.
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
