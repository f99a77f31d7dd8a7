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
)

// round is the records between two commits.
type round struct {
	records []*kgo.Record
	events  []event.Event
	ids     int
}

// outcome is what the batches of a round leave to be done before its commit.
type outcome struct {
	times *telemetry.Round

	mu      sync.Mutex
	touched map[string]bool // serving indexes that were written
	sent    map[int64]bool  // ids of which a document was written or deleted
	again   []int64         // ids that were sent without their links on record
	news    []producer.Announcement
	last    []func() error
}

// atEnd leaves a step for when the round's documents are searchable and announced.
func (o *outcome) atEnd(step func() error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.last = append(o.last, step)
}

// process returns once the round's documents are searchable and announced, its follow-ups are on their
// topics, and its receipts are filed.
func (g *group) process(ctx context.Context, r round) error {
	if g.topic.Lane == event.Live {
		defer g.traffic.enterLive()()
	}
	times := g.Recorder.StartRound(g.topic, r.events)
	err := g.withReceipts(ctx, r, times)
	times.End(err)
	return err
}

func (g *group) withReceipts(ctx context.Context, r round, times *telemetry.Round) error {
	var work changes.Work
	err := g.persist(func() (err error) {
		work, err = changes.StartWork(ctx, g.DB)
		return err
	})
	if err != nil {
		return err
	}
	done := &outcome{times: times, touched: map[string]bool{}, sent: map[int64]bool{}}
	var steps errgroup.Group
	if g.topic.Lane != event.Replay {
		near, left := g.takeNear(ctx, r)
		r.events = times.Include(near)
		steps.Go(func() error { return g.widen(ctx, r.events, left.steps, times) })
		steps.Go(func() error { return g.persist(func() error { return g.forward(ctx, times, left.found) }) })
	}
	steps.Go(func() error { return g.index(ctx, r.events, done) })
	if err := steps.Wait(); err != nil {
		return err
	}
	return g.persist(func() error { return work.File(ctx, g.DB, receiptsOf(r.events, done.sent)) })
}

func (g *group) index(ctx context.Context, events []event.Event, done *outcome) error {
	var workers errgroup.Group
	workers.SetLimit(g.pace.workers)
	for _, whole := range coalesce(events) {
		for rest := whole.ids; len(rest) > 0; {
			b := whole
			size := min(len(rest), g.batchSize(b.kind))
			b.ids, rest = rest[:size], rest[size:]
			workers.Go(func() error { return g.settleBatch(ctx, b, done) })
		}
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	written := time.Now()
	if err := g.persist(func() error { return g.Engine.Refresh(ctx, slices.Collect(maps.Keys(done.touched))...) }); err != nil {
		return err
	}
	done.times.Refreshed(written)
	if err := g.persist(func() error { return g.Kafka.Announce(ctx, done.news) }); err != nil {
		return err
	}
	if err := g.persist(func() error { return g.forward(ctx, done.times, buildAgain(events, done.again)) }); err != nil {
		return err
	}
	for _, step := range done.last {
		workers.Go(func() error { return g.persist(step) })
	}
	return workers.Wait()
}

// coalesce gives one batch for each kind and run, with each id once. Sorted ids keep a product
// and its items together, so they share what is read.
func coalesce(events []event.Event) []batch {
	var batches []batch
	for _, e := range events {
		i := slices.IndexFunc(batches, func(b batch) bool { return b.kind == e.Kind && b.run == e.Run })
		if i < 0 {
			i, batches = len(batches), append(batches, batch{kind: e.Kind, run: e.Run, mends: map[int64]bool{}, asked: map[int64]bool{}, forcedIn: map[int64][]int64{}, tickets: map[int64]int64{}})
		}
		batches[i].ids = append(batches[i].ids, e.IDs...)
		batches[i].noteTicket(e)
		if traits := e.Cause.Traits(); traits.Mends {
			for _, id := range e.IDs {
				batches[i].mends[id] = true
				batches[i].asked[id] = batches[i].asked[id] || traits.Asked && e.Lane == event.Live
				if len(e.ForcedStores) > 0 {
					batches[i].forcedIn[id] = append(batches[i].forcedIn[id], e.ForcedStores...)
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

// buildAgain repeats the events that name one of ids, in the bulk lane and without widening.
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
