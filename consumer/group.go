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
	// commitTimeout is long enough for a rebalance to end.
	commitTimeout = 10 * time.Second
	// commitRetry is the wait before a commit is retried during a rebalance. It is short, since the next round waits too.
	commitRetry = 100 * time.Millisecond
)

// group is this instance's member of one topic's consumer group.
type group struct {
	*Consumers
	topic producer.Topic
	pace  pace
	// stop ends waits and retries. Requests use a separate context, so that they can finish at shutdown.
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

// fetchAhead keeps polling during a round. Otherwise records published during a round would miss the next round too.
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
				if record.Context == nil { // Unpack created this record, so the client has not called the hook
					owned.OnFetchRecordBuffered(record)
				}
				pass(arrival{record: record})
			}
		}
	}()
	return arrivals
}

// gather waits for a record, and adds more until the round is full or none arrives for the linger time.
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

// checkFetch returns a fetch's first error other than a timeout. If Kafka has lost events, it calls skipGap first.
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
	// A rebuild checks its counts and repairs the difference, so a gap in its topic needs no second rebuild.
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

// consumeRound may lose a partition midway. That is harmless: writes are versioned, and a lost partition is not committed.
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
	// Retry until a rebalance ends. Failing would replace the client, which starts another rebalance.
	var err error
	_ = retry.Poll(ctx, commitRetry, func() (bool, error) { // return the last commit's error, not the timeout
		err = commitOurs(ctx, client, records)
		return !errors.Is(err, kerr.RebalanceInProgress) && !errors.Is(err, kerr.IllegalGeneration) && !errors.Is(err, errPartitionLost), nil
	})
	g.progress.committed.Store(err == nil)
	return producer.Describe("cannot commit offsets of the Kafka topic "+g.topic.Name, err)
}
