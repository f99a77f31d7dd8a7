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

// progress is how far a client has got since it was opened.
type progress struct{ joined, fetched, committed atomic.Bool }

// works reports whether the client has committed, or is in the group with nothing to commit. Its
// age would not tell: a join or a commit may take long to fail.
func (s *progress) works() bool { return s.committed.Load() || s.joined.Load() && !s.fetched.Load() }

// run keeps this instance in the group. Once a client has failed, the instance reports that until a new one works.
func (g *group) run(ctx context.Context) error {
	var failure error // of a client that had worked
	for g.stop.Err() == nil {
		ended := make(chan error, 1)
		err := g.persist(func() (err error) {
			if err, failure = failure, nil; err != nil {
				return err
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

// join consumes with one client. After a failure it is simplest to begin again with a new one,
// from the committed offsets.
func (g *group) join(ctx context.Context) error {
	progress := g.progress
	held := &assignments{held: map[int32]assignment{}}
	client, err := g.Kafka.NewReader(append(held.track(),
		kgo.ConsumerGroup(g.topic.Name),
		kgo.ConsumeTopics(g.topic.Name),
		kgo.DisableAutoCommit(),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { progress.joined.Store(true) }),
		// A gap must be an error, even before the first commit: a reset would skip it in silence.
		kgo.ConsumeStartOffset(kgo.NewOffset().At(0)),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.SessionTimeout(producer.SessionTimeout),
		kgo.RebalanceTimeout(producer.SessionTimeout),
		kgo.HeartbeatInterval(producer.SessionTimeout/3),
		kgo.MetadataMaxAge(15*time.Second), // to notice new partitions
	)...)
	if err != nil {
		return retry.Fatal(err)
	}
	defer closeClient(ctx, client)
	fetching, stopFetching := context.WithCancel(ctx)
	defer stopFetching()
	arrivals := g.fetchAhead(fetching, client, held)

	if g.topic.Kind == event.Attachment {
		err = g.overlapRounds(ctx, client, arrivals)
	}
	for g.stop.Err() == nil && err == nil {
		var r round
		if r, err = g.gather(ctx, client, arrivals); err == nil && len(r.records) > 0 {
			err = g.finish(ctx, client, r)
		}
	}
	return err
}

func closeClient(ctx context.Context, client *kgo.Client) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = client.LeaveGroupContext(ctx) // else the session times out
	client.Close()
}
