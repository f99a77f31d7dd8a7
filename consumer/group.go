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

const (
	// commitTimeout limits the retries of an offset commit. It is long enough for a rebalance to end.
	commitTimeout = 10 * time.Second
	// commitRetry is the wait between attempts to commit offsets during a rebalance.
	// It is short, since the consumer processes nothing else meanwhile.
	commitRetry = 100 * time.Millisecond
)

// A group is this instance's membership in the Kafka consumer group of one topic.
type group struct {
	*Consumers
	topic producer.Topic
	pace  pace
	// The `stop` context ends at shutdown, and interrupts waits and retries.
	// Requests to the servers use a different context, so that they can finish.
	stop     context.Context
	progress *progress
}

func (g *group) persist(attempt func() error) error {
	return g.Retries.Until(g.stop, g.topic.Name, attempt)
}

type arrival struct {
	record   *kgo.Record
	failures []kgo.FetchError
}

// fetchAhead keeps polling Kafka in the background while the consumer processes a round of records. The Kafka client starts a
// new fetch only after a poll. Without fetchAhead, a record published during one round would also miss the next round.
func (g *group) fetchAhead(ctx context.Context, client *kgo.Client, owned *assignments) <-chan arrival {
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
				// The Kafka client calls this hook for the records that it fetches, but not for those that Unpack creates.
				if record.Context == nil {
					owned.OnFetchRecordBuffered(record)
				}
				pass(arrival{record: record})
			}
		}
	}()
	return arrivals
}

// The gather method collects the Kafka records to process next.
// It waits for a first record, then adds more until it has enough ids or no record arrives within the linger time.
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
			first = cmp.Or(first, time.Now())
			if a.record == nil {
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

// checkFetch returns the first of a Kafka fetch's errors, ignoring timeouts. If the error shows that Kafka has lost events,
// checkFetch also asks for a rebuild, and moves the consumer past the lost events.
func (g *group) checkFetch(ctx context.Context, client *kgo.Client, failures []kgo.FetchError) error {
	for _, failure := range failures {
		switch {
		case errors.Is(failure.Err, context.Canceled), errors.Is(failure.Err, context.DeadlineExceeded):
			continue
		case errors.Is(failure.Err, kerr.OffsetOutOfRange), errors.As(failure.Err, new(*kgo.ErrDataLoss)):
			if err := g.skipGap(ctx, client, failure.Partition); err != nil {
				return err
			}
		}
		return producer.Describe("cannot consume the Kafka topic "+g.topic.Name, failure.Err)
	}
	return nil
}

func (g *group) skipGap(ctx context.Context, client *kgo.Client, partition int32) error {
	// Ask for a rebuild to make up for the lost events. The replay lane needs none: its events belong to a rebuild,
	// which counts its documents and repairs any that are missing.
	if g.topic.Lane != event.Replay {
		if err := state.MarkStale(ctx, g.DB, nil, "Kafka no longer has events of "+g.topic.Name+" that were not yet processed"); err != nil {
			return err
		}
	}
	retained, err := g.Kafka.Retained(ctx, g.topic)
	for _, span := range retained {
		if span.Number == partition {
			return g.commit(ctx, client, &kgo.Record{Topic: g.topic.Name, Partition: partition, Offset: span.From - 1, LeaderEpoch: -1})
		}
	}
	return err
}

// consumeRound gathers records, processes them, and commits their offsets. A rebalance may take a partition away meanwhile.
// That is harmless: document writes are versioned, and the offsets of a lost partition are not committed.
func (g *group) consumeRound(ctx context.Context, client *kgo.Client, arrivals <-chan arrival) error {
	r, err := g.gather(ctx, client, arrivals)
	if err != nil || len(r.records) == 0 {
		return err
	}
	if err := g.process(ctx, r); err != nil {
		return err
	}
	return g.commit(ctx, client, r.records...)
}

func (g *group) commit(ctx context.Context, client *kgo.Client, records ...*kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	// During a rebalance, retry instead of failing. A failure makes the consumer replace its Kafka client,
	// which starts another rebalance.
	var err error
	// Poll's timeout error is dropped, since the last commit's error says more.
	_ = retry.Poll(ctx, commitRetry, func() (bool, error) {
		err = commitOurs(ctx, client, records)
		return !errors.Is(err, kerr.RebalanceInProgress) && !errors.Is(err, kerr.IllegalGeneration) && !errors.Is(err, errPartitionLost), nil
	})
	g.progress.committed.Store(err == nil)
	return producer.Describe("cannot commit offsets of the Kafka topic "+g.topic.Name, err)
}
