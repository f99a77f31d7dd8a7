package consumer

import (
	"context"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/index/dependents"
	"tidelta/internal/telemetry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// nearTimeout is the longest that a live change waits for its dependents to be found.
const nearTimeout = 500 * time.Millisecond

// widen publishes the events that follow from some. If an id is at fault, or there are too many to
// follow in time, it goes on in halves.
func (g *group) widen(ctx context.Context, events []event.Event, steps []dependents.Step, times *telemetry.Round) error {
	var halves [][]event.Event
	err := g.persist(func() error {
		followUps, err := g.dependentsOf(ctx, events, steps)
		if index.IsRecordFault(err) || sql.IsTimeout(err) {
			if halves = halve(events); halves == nil {
				return state.BuryUnwidened(ctx, g.DB, g.topic.Kind, events[0].IDs[0], err)
			}
			return nil
		}
		if err != nil {
			return err
		}
		if err := g.forward(ctx, times, followUps); err != nil {
			return err
		}
		return state.NoteWidened(ctx, g.DB, g.topic.Kind, retried(events))
	})
	for _, half := range halves {
		if err == nil {
			err = g.widen(ctx, half, steps, times)
		}
	}
	return err
}

func (g *group) dependentsOf(ctx context.Context, events []event.Event, steps []dependents.Step) (_ []event.Event, err error) {
	defer index.Contain(&err)
	return dependents.Widen(ctx, g.DB, g.topic.Kind, steps, events)
}

// widening is what is left to do about the dependents of a round.
type widening struct {
	steps []dependents.Step // still to be taken
	found []event.Event     // still to be published
}

// takeNear takes the steps that lead from a live round to its own topic, and returns the follow-ups that fit into
// it. That spares them a second round and its refresh. If it fails, every step is left to widen, which retries.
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
			near, room = append(near, e), room-len(e.IDs)
		} else {
			left.found = append(left.found, e)
		}
	}
	return near, left
}

// halve splits events, or the ids of the only one. It returns nil for one event with one id.
func halve(events []event.Event) [][]event.Event {
	if len(events) == 1 {
		events = events[0].Pages((len(events[0].IDs) + 1) / 2)
	}
	if len(events) <= 1 {
		return nil
	}
	return slices.Collect(slices.Chunk(events, (len(events)+1)/2))
}

// retried lists the ids whose events may be the retry of a dead letter that BuryUnwidened made.
func retried(events []event.Event) (ids []int64) {
	for _, e := range events {
		if e.Cause.Traits().Routine && dependents.Reported(e) {
			ids = append(ids, e.IDs...)
		}
	}
	return ids
}

// forward publishes the events that follow from a round's.
func (g *group) forward(ctx context.Context, times *telemetry.Round, followUps []event.Event) error {
	ended := times.Forwarding(followUps)
	err := g.Kafka.Publish(ctx, followUps)
	ended(err)
	return err
}
