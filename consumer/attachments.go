package consumer

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"tidelta/internal/event"
)

const (
	// openRounds is how many rounds are processed at once. It is high enough that a few slow files do not block the rest.
	openRounds = 64
	// uncommittedRounds bounds memory: it limits how many rounds may wait behind a slow round to commit their offsets.
	uncommittedRounds = 4096
)

// AttachmentReader extracts the text of files, and publishes events for the entries that use them.
type AttachmentReader interface {
	Read(context.Context, []event.Event) error
}

// overlapRounds consumes the attachment topic. One file can take minutes, so several rounds are processed at once. Their offsets
// are still committed in order, so after a shutdown the partition's next owner reads the unfinished files again.
func (g *group) overlapRounds(ctx context.Context, client *kgo.Client, arrivals <-chan arrival) error {
	type started struct {
		records []*kgo.Record
		ended   chan error
	}
	tasks, stop := errgroup.WithContext(g.stop)
	member := *g
	member.stop, member.pace = stop, pace{roundIDs: 2 * event.PageSize}
	rounds := make(chan started, uncommittedRounds)

	tasks.Go(func() error {
		for r := range rounds {
			if err := <-r.ended; err != nil {
				return err
			}
			if err := g.commit(ctx, client, r.records...); err != nil {
				return err
			}
		}
		return nil
	})
	var reading errgroup.Group
	reading.SetLimit(openRounds)
	tasks.Go(func() error {
		defer close(rounds)
		for stop.Err() == nil {
			r, err := member.gather(ctx, client, arrivals)
			if err != nil {
				return err
			}
			ended := make(chan error, 1)
			reading.Go(func() error {
				ended <- member.persist(func() error { return g.Attachments.Read(stop, r.events) })
				return nil
			})
			select {
			case rounds <- started{r.records, ended}:
			case <-stop.Done():
			}
		}
		return nil
	})
	err := tasks.Wait()
	_ = reading.Wait() // always nil: each round sends its error to its own `ended` channel
	return err
}
