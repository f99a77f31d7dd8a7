package consumer

import (
	"context"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/index/dependents"
	"tidelta/internal/retry"
	"tidelta/internal/telemetry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// nearTimeout is the longest that a live change waits for its dependents to be found. After that it goes ahead alone.
const nearTimeout = 500 * time.Millisecond

// widening is what is left to do about the dependents of a round.
type widening struct {
	steps []dependents.Step // still to be taken
	found []event.Event     // still to be published
}

// takeNear finds a live round's dependents of its own kind, and returns as many as fit into the round. That spares
// them a second round and its refresh. If the search fails, every step is left to widen, which retries.
func (g *group) takeNear(ctx context.Context, r round) (near []event.Event, left widening) {
	all := index.Of(g.topic.Kind).Dependents
	if g.topic.Lane != event.Live {
		return nil, widening{steps: all}
	}
	nearSteps, others := index.Of(g.topic.Kind).SplitSteps()
	left.steps = others
	ctx, cancel := context.WithTimeout(ctx, nearTimeout)
	defer cancel()
	followUps, err := g.dependentsOf(ctx, r.events, nearSteps)
	if err != nil {
		return nil, widening{steps: all}
	}
	room := g.pace.roundIDs - r.ids
	for _, e := range followUps {
		if e.Lane == event.Live && len(e.IDs) <= room {
			near = append(near, e)
			room -= len(e.IDs)
		} else {
			left.found = append(left.found, e)
		}
	}
	return near, left
}

// widen publishes the events for a round's remaining dependents. If an id is at fault, or the queries time out, it
// goes on in halves, and an id that still fails becomes a dead letter.
func (g *group) widen(ctx context.Context, events []event.Event, steps []dependents.Step, times *telemetry.Round) error {
	return eventsInHalves(events, func(events []event.Event) (split bool, err error) {
		err = g.persist(func() error {
			followUps, err := g.dependentsOf(ctx, events, steps)
			split = index.IsRecordFault(err) || sql.IsTimeout(err)
			switch {
			case split && len(events) == 1 && len(events[0].IDs) == 1:
				return state.BuryUnwidened(ctx, g.DB, g.topic.Kind, events[0].IDs[0], err)
			case split:
				return nil
			case err != nil:
				return err
			}
			if err := g.forward(ctx, times, followUps); err != nil {
				return err
			}
			return state.NoteWidened(ctx, g.DB, g.topic.Kind, retriedIDs(events))
		})
		return split, err
	})
}

// eventsInHalves is retry.InHalves for events. Once a single event is left, it halves that event's ids.
func eventsInHalves(events []event.Event, try func([]event.Event) (split bool, err error)) error {
	return retry.InHalves(events, func(events []event.Event) (bool, error) {
		if len(events) != 1 {
			return try(events)
		}
		part := events[0]
		return false, retry.InHalves(part.IDs, func(ids []int64) (bool, error) {
			part.IDs = ids
			return try([]event.Event{part})
		})
	})
}

func (g *group) dependentsOf(ctx context.Context, events []event.Event, steps []dependents.Step) (_ []event.Event, err error) {
	defer index.Contain(&err)
	return dependents.Widen(ctx, g.DB, g.topic.Kind, steps, events)
}

// retriedIDs lists the ids whose events may be retries of the dead letters that widen makes.
func retriedIDs(events []event.Event) (ids []int64) {
	for _, e := range events {
		if e.Cause.Traits().Routine && dependents.Reported(e) {
			ids = append(ids, e.IDs...)
		}
	}
	return ids
}

// forward publishes a round's follow-up events.
func (g *group) forward(ctx context.Context, times *telemetry.Round, followUps []event.Event) error {
	ended := times.Forwarding(followUps)
	err := g.Kafka.Publish(ctx, followUps)
	ended(err)
	return err
}
