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
	// metadataMaxAge is how soon a partition that somebody has added is consumed.
	metadataMaxAge = 15 * time.Second
	// leaveTimeout keeps a broker that hangs from delaying a shutdown.
	leaveTimeout = 2 * time.Second
)

// progress records what a Kafka client has achieved since it was opened.
type progress struct{ joined, fetched, committed atomic.Bool }

// works reports whether the client has committed, or has joined the group and has nothing to commit. A client's
// age proves nothing, since a join or a commit may take long to fail.
func (s *progress) works() bool { return s.committed.Load() || s.joined.Load() && !s.fetched.Load() }

// run keeps this instance in the group, and replaces a client that fails. Each attempt lasts until the new client
// works, so that `status` shows the failure for exactly that long.
func (g *group) run(ctx context.Context) error {
	var failure error // of the last client, which had worked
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

// join consumes with one Kafka client until that fails. The next client starts from the committed offsets.
func (g *group) join(ctx context.Context) error {
	progress := g.progress
	owned := &assignments{byPartition: map[int32]assignment{}}
	client, err := g.Kafka.NewReader(append(owned.options(),
		kgo.ConsumerGroup(g.topic.Name),
		kgo.ConsumeTopics(g.topic.Name),
		kgo.DisableAutoCommit(),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { progress.joined.Store(true) }),
		// Missing offsets must be an error, even before the first commit. The default reset would skip them in silence.
		kgo.ConsumeStartOffset(kgo.NewOffset().At(0)),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.SessionTimeout(producer.SessionTimeout),
		kgo.RebalanceTimeout(producer.SessionTimeout),
		kgo.HeartbeatInterval(producer.SessionTimeout/3),
		kgo.MetadataMaxAge(metadataMaxAge),
	)...)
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
	_ = client.LeaveGroupContext(ctx) // if this fails, the broker drops the member when its session times out
	client.Close()
}
