package consumer

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"tidelta/internal/event"
	"tidelta/internal/telemetry"
	"tidelta/producer"
	"tidelta/sql/changes"
	"tidelta/sql/state"
)

// A round is the Kafka records that a consumer processes between two offset commits.
type round struct {
	records []*kgo.Record
	events  []event.Event
	ids     int
}

// roundEnd collects the work to do after all batches of a round are written, and before the Kafka offsets are committed.
type roundEnd struct {
	times *telemetry.Round

	mu            sync.Mutex
	touched       map[string]bool // the indexes that were written to and must be refreshed
	announcements []producer.Announcement
	// unlinked lists ids that were read before all their links were saved. They must be built again, because a concurrent
	// change to a related row may not have found them as dependents. See readWithLinks.
	unlinked      []int64
	confirmations []state.Written
	sent          map[int64]bool // for each id, whether any of its documents was written or deleted
}

func (e *roundEnd) update(edit func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	edit()
}

// process handles one round. It returns once the documents are searchable, and the events for their dependents are published.
func (g *group) process(ctx context.Context, r round) (err error) {
	if g.topic.Lane == event.Live {
		defer g.traffic.enterLive()()
	}
	times := g.Recorder.StartRound(g.topic, r.events)
	defer func() { times.End(err) }()

	var work changes.Work
	err = g.persist(func() (err error) {
		work, err = changes.StartWork(ctx, g.DB)
		return err
	})
	if err != nil {
		return err
	}
	end := &roundEnd{times: times, touched: map[string]bool{}, sent: map[int64]bool{}}
	var tasks errgroup.Group
	if g.topic.Lane != event.Replay {
		near, left := g.takeNear(ctx, r)
		r.events = times.Include(near)
		tasks.Go(func() error { return g.widen(ctx, r.events, left.steps, times) })
		tasks.Go(func() error { return g.persist(func() error { return g.forward(ctx, times, left.found) }) })
	}
	tasks.Go(func() error { return g.index(ctx, r.events, end) })
	if err := tasks.Wait(); err != nil {
		return err
	}
	return g.persist(func() error { return work.File(ctx, g.DB, receiptsOf(r.events, end.sent)) })
}

// The index method writes the events' documents in batches. It then refreshes the indexes, announces the changes, and
// confirms the writes in the ledger. These steps must stay in this order.
func (g *group) index(ctx context.Context, events []event.Event, end *roundEnd) error {
	var workers errgroup.Group
	workers.SetLimit(g.pace.workers)
	for _, whole := range coalesce(events) {
		for rest := whole.ids; len(rest) > 0; {
			b := whole
			size := min(len(rest), g.batchSize(b.kind))
			b.ids, rest = rest[:size], rest[size:]
			workers.Go(func() error { return g.settle(ctx, b, end) })
		}
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	refreshBegan := time.Now()
	if err := g.persist(func() error { return g.Engine.Refresh(ctx, slices.Collect(maps.Keys(end.touched))...) }); err != nil {
		return err
	}
	end.times.Refreshed(refreshBegan)
	if err := g.persist(func() error { return g.Kafka.Announce(ctx, end.announcements) }); err != nil {
		return err
	}
	if err := g.persist(func() error { return g.forward(ctx, end.times, buildAgain(events, end.unlinked)) }); err != nil {
		return err
	}
	for _, confirmed := range end.confirmations {
		workers.Go(func() error { return g.persist(func() error { return state.Confirm(ctx, g.DB, confirmed) }) })
	}
	return workers.Wait()
}

// coalesce merges events into one batch per kind and run. It sorts the ids, so a product and its items are often read together.
func coalesce(events []event.Event) (batches []batch) {
	for _, e := range events {
		i := slices.IndexFunc(batches, func(b batch) bool { return b.kind == e.Kind && b.run == e.Run })
		if i < 0 {
			i = len(batches)
			batches = append(batches, batch{kind: e.Kind, run: e.Run, repairs: map[int64]repair{}})
		}
		b := &batches[i]
		b.ids = append(b.ids, e.IDs...)
		if traits := e.Cause.Traits(); traits.Mends {
			for _, id := range e.IDs {
				b.repairs[id] = repair{
					everywhere: b.repairs[id].everywhere || traits.Asked && e.Lane == event.Live,
					stores:     append(b.repairs[id].stores, e.ForcedStores...),
				}
			}
		}
	}
	for i := range batches {
		slices.Sort(batches[i].ids)
		batches[i].ids = slices.Compact(batches[i].ids)
	}
	return batches
}

// buildAgain returns bulk-lane events that build these ids once more, without their dependents.
func buildAgain(events []event.Event, ids []int64) []event.Event {
	slices.Sort(ids)
	var again []event.Event
	for _, e := range events {
		chosen := slices.DeleteFunc(slices.Clone(e.IDs), func(id int64) bool {
			_, found := slices.BinarySearch(ids, id)
			return !found
		})
		again = append(again, e.FollowUp(e.Kind, event.Build, event.Bulk, chosen).Pages(event.PageSize)...)
	}
	return again
}
