// Package dependents widens a change to the things whose documents hold facts of it.
//
// Widening may use any snapshot that is taken after the change. A document is sent only once its links are in
// tidelta.link. So if a document was built without the change, its links are there to find it by.
package dependents

import (
	"context"
	"slices"
	"strings"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/changes"
)

// LiveLimit is the most ids that one transaction, or one step of widening, puts in the live lane.
const LiveLimit = 100

// Step is one way in which a change reaches further: the ids that Relation leads to get an event
// of Kind, with Action. With event.Next, that event takes the same step again, one level down.
type Step struct {
	When     func(event.Event) bool
	Relation changes.Relation
	Kind     event.Kind
	Action   event.Action
	// Unless lists the changes that do not need this step, as event.Event.Changed names them.
	// "catgrpdesc" also covers "catgrpdesc.details". Any change that is not listed takes the step.
	Unless []string
	// Coalesced steps always go to the bulk lane, where a burst of them becomes one rebuild.
	Coalesced bool
	// Scans is as in changes.Question.
	Scans bool
}


// rulesOut reports whether a change is one of Unless.
func (s Step) rulesOut(changed string) bool {
	table, _, _ := strings.Cut(changed, ".")
	return slices.Contains(s.Unless, changed) || slices.Contains(s.Unless, table)
}

// Always picks every event.
func Always(event.Event) bool { return true }

// Reported picks the changes themselves, and not what follows from them.
func Reported(e event.Event) bool { return e.Action == event.Update || e.Action == event.Delete }

// Widening picks the changes, and the levels of a walk down a hierarchy.
func Widening(e event.Event) bool { return e.Action.Widens() }

// ReportedLive picks the changes of small transactions.
func ReportedLive(e event.Event) bool { return Reported(e) && e.Lane == event.Live }

// NotReportedLive picks all that ReportedLive does not.
func NotReportedLive(e event.Event) bool { return !ReportedLive(e) }

// Widen returns the events that follow from some events of one kind. The caller is rebuilding
// those, so a dependent that is among them is not named again.
func Widen(ctx context.Context, db *sql.DB, kind event.Kind, steps []Step, events []event.Event) ([]event.Event, error) {
	return widen(kind, steps, events, func(questions ...*changes.Question) error {
		return db.WithSnapshot(ctx, func(s *sql.Snapshot) error { return changes.Follow(ctx, s, questions...) })
	})
}

func widen(kind event.Kind, steps []Step, events []event.Event, answer func(...*changes.Question) error) ([]event.Event, error) {
	// A dependent of several changes gets the claim time of the oldest, so that a `wait` for any of them covers it.
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.TakenAt.Compare(b.TakenAt) })

	// A follow-up inherits its cause's Changed, and skips steps by it. So each value of Changed is widened separately.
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
	ticket := latestTicket(events)
	for i := range followUps {
		followUps[i].Ticket = ticket
	}
	return followUps, nil
}

// latestTicket serves for all of a round's follow-ups, since each may stand for any of its changes.
func latestTicket(round []event.Event) (latest int64) {
	for _, e := range round {
		if e.Ticket == 0 {
			return 0
		}
		latest = max(latest, e.Ticket)
	}
	return latest
}

// fanOutsOf takes the steps for those of a round's events that say that the same thing changed.
func fanOutsOf(changed string, kind event.Kind, steps []Step, round []event.Event) (fanOuts []*fanOut) {
	events := slices.DeleteFunc(slices.Clone(round), func(e event.Event) bool { return e.Changed != changed })
	underWay := indexCauses(round, func(e event.Event) bool { return (e.Changed == changed || e.Changed == "") && !e.MayBeOvertaken() })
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
