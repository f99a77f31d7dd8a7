package consumer

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/producer"
)

const (
	// metadataMaxAge is the longest that a consumer takes to notice a new partition.
	metadataMaxAge = 15 * time.Second
	// leaveTimeout keeps a broker that hangs from delaying a shutdown.
	leaveTimeout = 2 * time.Second
)

type progress struct{ joined, fetched, committed atomic.Bool }

// The works method returns true if the Kafka client has committed an offset, or has joined the group and has no records yet.
// A client that has merely run for a while may still be broken, because a join or a commit can take a long time to fail.
func (s *progress) works() bool { return s.committed.Load() || s.joined.Load() && !s.fetched.Load() }

// The run method keeps this instance in the consumer group, by replacing the Kafka client whenever it fails.
// `tidelta status` shows the failure until a new client works.
func (g *group) run(ctx context.Context) error {
	var failure error // why the last working client failed
	for g.stop.Err() == nil {
		ended := make(chan error, 1)
		err := g.persist(func() error {
			if last := failure; last != nil {
				failure = nil
				return last
			}
			g.progress = new(progress)
			go func() { ended <- g.join(ctx) }()
			for !g.progress.works() {
				select {
				case err := <-ended:
					return cmp.Or(err, g.stop.Err())
				case <-time.After(producer.SessionTimeout):
				}
			}
			return nil
		})
		if err == nil {
			err = <-ended
			failure = err
		}
		if retry.IsFatal(err) {
			return err
		}
	}
	return nil
}

// join consumes with a new Kafka client, until that client fails or the instance stops.
func (g *group) join(ctx context.Context) error {
	progress := g.progress
	owned := &assignments{byPartition: map[int32]assignment{}}
	client, err := g.Kafka.NewReader(
		kgo.WithHooks(owned), kgo.OnPartitionsRevoked(owned.end), kgo.OnPartitionsLost(owned.end),
		kgo.ConsumerGroup(g.topic.Name),
		kgo.ConsumeTopics(g.topic.Name),
		kgo.DisableAutoCommit(),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { progress.joined.Store(true) }),
		// These two options make the client fail if Kafka deleted records before they were read, even before the first commit.
		kgo.ConsumeStartOffset(kgo.NewOffset().At(0)),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.SessionTimeout(producer.SessionTimeout),
		kgo.RebalanceTimeout(producer.SessionTimeout),
		kgo.HeartbeatInterval(producer.SessionTimeout/3),
		kgo.MetadataMaxAge(metadataMaxAge),
	)
	if err != nil {
		return retry.Fatal(err)
	}
	defer closeClient(ctx, client)
	fetching, stopFetching := context.WithCancel(ctx)
	defer stopFetching()
	arrivals := g.fetchAhead(fetching, client, owned)

	if g.topic.Kind == event.Attachment {
		err = g.overlapRounds(ctx, client, arrivals)
	}
	for g.stop.Err() == nil && err == nil {
		err = g.consumeRound(ctx, client, arrivals)
	}
	return err
}

func closeClient(ctx context.Context, client *kgo.Client) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	_ = client.LeaveGroupContext(ctx) // if this fails, the member's session times out
	client.Close()
}
