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

// nearTimeout is the longest that takeNear may delay a live change.
const nearTimeout = 500 * time.Millisecond

// widening is the work on a round's dependents that remains after takeNear.
type widening struct {
	steps []dependents.Step // the queries for dependents that are still to run
	found []event.Event     // events for dependents that were found, and are still to be published
}

// takeNear finds dependents to add to a live round, so that one index refresh makes both the changes and their dependents
// searchable. It returns only dependents of the round's own index type, and only as many as fit in the round.
// If the look-up fails, g.widen retries it later.
func (g *group) takeNear(ctx context.Context, r round) (near []event.Event, left widening) {
	t := index.Of(g.topic.Kind)
	if g.topic.Lane != event.Live {
		return nil, widening{steps: t.Dependents}
	}
	nearSteps, others := t.SplitSteps()
	left.steps = others
	ctx, cancel := context.WithTimeout(ctx, nearTimeout)
	defer cancel()
	followUps, err := g.dependentsOf(ctx, r.events, nearSteps)
	if err != nil {
		return nil, widening{steps: t.Dependents}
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

// widen finds the dependents of the events' ids, and publishes events for them. After a data error or a timeout, it tries each
// half of the ids. A single id that still fails becomes a dead letter.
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

// eventsInHalves calls try on the events, and on each half whenever try asks to split. A single event is split by its ids.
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

func retriedIDs(events []event.Event) (ids []int64) {
	for _, e := range events {
		if e.Cause.Traits().Routine && dependents.Reported(e) {
			ids = append(ids, e.IDs...)
		}
	}
	return ids
}

func (g *group) forward(ctx context.Context, times *telemetry.Round, followUps []event.Event) error {
	ended := times.Forwarding(followUps)
	err := g.Kafka.Publish(ctx, followUps)
	ended(err)
	return err
}
