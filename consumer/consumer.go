// Package consumer turns events into documents. Every index type and lane runs the same loop:
//
//	member.go     keeps the instance in a topic's consumer group
//	group.go      takes a round of records from the topic, and commits it when it is done
//	round.go      splits the round's ids into batches, while widen.go finds their dependents
//	batch.go      retries a batch, and narrows a failure down
//	overtaken.go  leaves out the dependents that another batch has built since
//	read.go       takes a ticket and reads its rows
//	write.go      builds its documents
//	ledger.go     leaves out those that have not changed, and those that the brake stops
//	send.go       sends the others to each target
//	salvage.go    deals with those that cannot be built or written
//	receipts.go   notes what a round has read, so that the sweep can have it done again
//	traffic.go    lets the live lane go first
package consumer

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/control/brake"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/internal/telemetry"
	"tidelta/producer"
	"tidelta/sql"
)

// drainTimeout is how long the rounds under way may take once a stop is asked for.
const drainTimeout = 20 * time.Second

// Consumers are one instance's members of all the consumer groups.
type Consumers struct {
	Env      string
	DB       *sql.DB
	Kafka    *producer.Producer
	Engine   *search.Client
	Builder  *index.Builder
	Brake    *brake.Brake
	Retries  *retry.Tracker
	Recorder *telemetry.Recorder

	Attachments AttachmentReader

	traffic traffic
	sizes   batchSizes
}

// Run consumes until ctx ends, then finishes and commits the rounds under way. While the instance has
// lost the database or the engine it stays out of the groups, so that the others get its partitions.
func (c *Consumers) Run(ctx context.Context) error {
	return retry.While(ctx, "the partitions", c.reachServers, c.consume)
}

func (c *Consumers) reachServers(ctx context.Context) error {
	if err := c.DB.Ping(ctx); err != nil {
		return err
	}
	return c.Engine.Ping(ctx)
}

func (c *Consumers) consume(ctx context.Context) error {
	groups, stop := errgroup.WithContext(ctx)
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	context.AfterFunc(stop, func() {
		if errors.Is(context.Cause(stop), retry.ErrUnfit) {
			abandon() // the rounds cannot end
		}
		time.AfterFunc(drainTimeout, abandon)
	})

	for _, topic := range c.Kafka.Topics() {
		g := &group{Consumers: c, topic: topic, pace: paceOf(topic), stop: stop}
		groups.Go(func() error { return g.run(work) })
	}
	return groups.Wait()
}
