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
func (g *group) widen(ctx context.Context, events []event.Event, times *telemetry.Round) error {
	var halves [][]event.Event
	err := g.persist(func() error {
		followUps, err := g.dependentsOf(ctx, events, index.Of(g.topic.Kind).Dependents)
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
			err = g.widen(ctx, half, times)
		}
	}
	return err
}

func (g *group) dependentsOf(ctx context.Context, events []event.Event, steps []dependents.Step) (_ []event.Event, err error) {
	defer index.Contain(&err)
	return dependents.Widen(ctx, g.DB, g.topic.Kind, steps, events)
}

// nearDependents returns the events that a live round would publish to its own topic. Taking them along spares a
// second round and its refresh. They are only a shortcut: widen publishes whatever the round does not name.
func (g *group) nearDependents(ctx context.Context, r round) (near []event.Event) {
	ctx, cancel := context.WithTimeout(ctx, nearTimeout)
	defer cancel()
	steps := slices.DeleteFunc(slices.Clone(index.Of(g.topic.Kind).Dependents), func(s dependents.Step) bool {
		return s.Kind != g.topic.Kind || s.Action != event.Build || s.Coalesced
	})
	followUps, _ := g.dependentsOf(ctx, r.events, steps) // widen meets any failure again
	room := g.pace.roundIDs - r.ids
	for _, e := range followUps {
		if e.Lane == event.Live && len(e.IDs) <= room {
			near, room = append(near, e), room-len(e.IDs)
		}
	}
	return near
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
