package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/producer"
	"tidelta/sql/state"
)

const commitTimeout = 10 * time.Second

// group is this instance's member of the consumer group of one topic.
type group struct {
	*Consumers
	topic producer.Topic
	pace  pace
	// stop ends waiting and retrying. Calls under way have a context of their own, to drain.
	stop context.Context
	// progress says how far the current Kafka client has got.
	progress *progress
}

// persist retries attempt until it succeeds or a stop is asked for.
func (g *group) persist(attempt func() error) error {
	return g.Retries.Until(g.stop, g.topic.Name, attempt)
}

// arrival is a record, or else what went wrong in a poll.
type arrival struct {
	record   *kgo.Record
	failures []kgo.FetchError
}

// fetchAhead polls until ctx ends. The client asks for more only once its last fetch has been taken,
// so without this, most of what is published during a round would miss the next one too.
func (g *group) fetchAhead(ctx context.Context, client *kgo.Client, held *assignments) <-chan arrival {
	arrivals := make(chan arrival, g.pace.ahead)
	pass := func(a arrival) {
		select {
		case arrivals <- a:
		case <-ctx.Done():
		}
	}
	go func() {
		for ctx.Err() == nil {
			records, failures := producer.Unpack(client, client.PollRecords(ctx, g.pace.ahead))
			if len(failures) > 0 {
				pass(arrival{failures: failures})
			}
			for _, record := range records {
				if record.Context == nil { // Unpack made it, so the client has not called the hook
					held.OnFetchRecordBuffered(record)
				}
				pass(arrival{record: record})
			}
		}
	}()
	return arrivals
}

// gather waits for a record, then takes what else is there or arrives while the lane lingers.
func (g *group) gather(ctx context.Context, client *kgo.Client, arrivals <-chan arrival) (r round, err error) {
	var first time.Time
	for err == nil && r.ids < g.roundSize() {
		var lull <-chan time.Time
		if !first.IsZero() && len(arrivals) == 0 {
			lull = time.After(min(g.pace.linger, maxLinger-time.Since(first)))
		}
		select {
		case <-g.stop.Done():
			return r, nil
		case <-lull:
			return r, nil
		case a := <-arrivals:
			if first = cmp.Or(first, time.Now()); a.record == nil {
				err = g.checkFetch(ctx, client, a.failures)
			} else {
				err = g.add(ctx, &r, a.record)
			}
		}
	}
	return r, err
}

func (g *group) add(ctx context.Context, r *round, record *kgo.Record) error {
	g.progress.fetched.Store(true)
	r.records = append(r.records, record)
	if record.Attrs.IsControl() {
		r.ids++
		return nil
	}
	e, err := g.Kafka.Decode(g.topic, record)
	if err != nil {
		r.ids++
		if err := state.RefuseNewerEvent(ctx, g.DB, err); err != nil {
			return err
		}
		return state.BuryRecord(ctx, g.DB, fmt.Sprintf("%s/%d@%d", record.Topic, record.Partition, record.Offset), record.Value, err)
	}
	r.events = append(r.events, e)
	r.ids += len(e.IDs)
	return nil
}

// checkFetch returns the first real error of a poll. If events are lost, it asks for a rebuild
// before it moves past them.
func (g *group) checkFetch(ctx context.Context, client *kgo.Client, failures []kgo.FetchError) error {
	for _, failure := range failures {
		var truncated *kgo.ErrDataLoss
		switch {
		case errors.Is(failure.Err, context.Canceled), errors.Is(failure.Err, context.DeadlineExceeded):
			continue
		case errors.Is(failure.Err, kerr.OffsetOutOfRange), errors.As(failure.Err, &truncated):
			if err := g.skipGap(ctx, client, failure.Partition); err != nil {
				return err
			}
		}
		return producer.Describe("cannot consume the Kafka topic "+g.topic.Name, failure.Err)
	}
	return nil
}

func (g *group) skipGap(ctx context.Context, client *kgo.Client, partition int32) error {
	// A run checks its counts, so it makes up for a gap in the replay topic by itself.
	if g.topic.Lane != event.Replay {
		if err := state.MarkStale(ctx, g.DB, nil, "Kafka no longer has events of "+g.topic.Name+" that were not yet processed"); err != nil {
			return err
		}
	}
	held, err := g.Kafka.Retained(ctx, g.topic)
	for _, span := range held {
		if span.Number == partition {
			return g.commit(ctx, client, &kgo.Record{Topic: g.topic.Name, Partition: partition, Offset: span.From - 1, LeaderEpoch: -1})
		}
	}
	return err
}

// finish processes a round and commits it. It does no harm if the partitions have moved on
// meanwhile: the round's writes are versioned, and what has moved is not committed.
func (g *group) finish(ctx context.Context, client *kgo.Client, r round) error {
	if err := g.process(ctx, r); err != nil {
		return err
	}
	return g.commit(ctx, client, r.records...)
}

func (g *group) commit(ctx context.Context, client *kgo.Client, records ...*kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	// Leaving would only start another rebalance, so the one under way is waited out.
	var err error
	_ = retry.Poll(ctx, 100*time.Millisecond, func() (bool, error) { // err says how it ended
		err = commitOurs(ctx, client, records)
		return !errors.Is(err, kerr.RebalanceInProgress) && !errors.Is(err, kerr.IllegalGeneration) && !errors.Is(err, errMovedOn), nil
	})
	g.progress.committed.Store(err == nil)
	return producer.Describe("cannot commit offsets of the Kafka topic "+g.topic.Name, err)
}
