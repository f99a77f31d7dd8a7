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
)

const (
	// sessionTimeout is how long a dead member keeps its partitions. Brokers allow 6 s at least.
	sessionTimeout = 6 * time.Second
	commitTimeout  = 10 * time.Second
)

// group is this instance's member of the consumer group of one topic.
type group struct {
	*Consumers
	topic producer.Topic
	pace  pace
	// stop ends waiting and retrying. Calls under way have a context of their own, to drain.
	stop context.Context
}

// persist retries attempt until it succeeds or a stop is asked for.
func (g *group) persist(attempt func() error) error {
	return g.Troubles.Until(g.stop, g.topic.Name, attempt)
}

func (g *group) run(ctx context.Context) error {
	for g.stop.Err() == nil {
		// A member that works never returns, so one that has lasted a while counts as a success.
		ended := make(chan error, 1)
		err := g.persist(func() error {
			go func() { ended <- g.join(ctx) }()
			select {
			case err := <-ended:
				return cmp.Or(err, g.stop.Err())
			case <-time.After(sessionTimeout):
				return nil
			}
		})
		if err == nil {
			err = <-ended
		}
		if retry.IsFatal(err) {
			return err
		}
	}
	return nil
}

// join consumes with one client. After a failure it is simplest to begin again with a new one,
// from the committed offsets.
func (g *group) join(ctx context.Context) error {
	client, err := g.Kafka.NewClient(append(trackTenures(),
		kgo.ConsumerGroup(g.topic.Name),
		kgo.ConsumeTopics(g.topic.Name),
		kgo.DisableAutoCommit(),
		// A gap must be an error, even before the first commit: a reset would skip it in silence.
		kgo.ConsumeStartOffset(kgo.NewOffset().At(0)),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.SessionTimeout(sessionTimeout),
		kgo.RebalanceTimeout(sessionTimeout),
		kgo.HeartbeatInterval(sessionTimeout/4),
		kgo.MetadataMaxAge(15*time.Second), // to notice new partitions
	)...)
	if err != nil {
		return retry.Fatal(err)
	}
	defer closeClient(ctx, client)

	if g.topic.Kind == event.Attachment {
		err = g.overlapRounds(ctx, client)
	}
	for g.stop.Err() == nil && err == nil {
		var r round
		if r, err = g.gather(ctx, client); err == nil && len(r.records) > 0 {
			err = g.finish(ctx, client, r)
		}
	}
	return err
}

func closeClient(ctx context.Context, client *kgo.Client) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = client.LeaveGroupContext(ctx) // else the session times out
	client.Close()
}

// gather waits for a record, then takes what else is there or arrives within the lane's linger.
func (g *group) gather(ctx context.Context, client *kgo.Client) (round, error) {
	var r round
	for until := g.stop; r.ids < g.pace.roundIDs; {
		// Any record may be a full page, so this many cannot overshoot by much.
		fetches := client.PollRecords(until, max(1, (g.pace.roundIDs-r.ids)/event.PageSize))
		if err := g.checkFetch(ctx, client, fetches); err != nil {
			return r, err
		}
		if fetches.NumRecords() == 0 {
			break
		}
		if len(r.records) == 0 {
			until = nil // what has been fetched already, without waiting
			if g.pace.linger > 0 {
				lingering, cancel := context.WithTimeout(g.stop, g.pace.linger)
				defer cancel()
				until = lingering
			}
		}
		for record := range fetches.RecordsAll() {
			if err := g.add(ctx, &r, record); err != nil {
				return r, err
			}
		}
	}
	return r, nil
}

func (g *group) add(ctx context.Context, r *round, record *kgo.Record) error {
	r.records = append(r.records, record)
	e, err := producer.Decode(g.topic, record)
	switch {
	case errors.Is(err, event.ErrNewerFormat):
		return retry.Fatal(err)
	case err != nil:
		r.ids++
		return g.DB.BuryRecord(ctx, fmt.Sprintf("%s/%d@%d", record.Topic, record.Partition, record.Offset), record.Value, err)
	}
	r.events = append(r.events, e)
	r.ids += len(e.IDs)
	return nil
}

// checkFetch returns the first real error of a poll. If events are lost, it asks for a rebuild
// before it moves past them.
func (g *group) checkFetch(ctx context.Context, client *kgo.Client, fetches kgo.Fetches) error {
	for _, failure := range fetches.Errors() {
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
		if err := g.DB.MarkStale(ctx, nil, "Kafka no longer has events of "+g.topic.Name+" that were not yet processed", false); err != nil {
			return err
		}
	}
	held, err := g.Kafka.Held(ctx, g.topic)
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
	return producer.Describe("cannot commit offsets of the Kafka topic "+g.topic.Name, err)
}
