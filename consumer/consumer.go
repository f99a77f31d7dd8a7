// Package consumer turns events into documents. Every topic runs the same loop:
//
//	member.go        keeps the instance in a topic's consumer group
//	group.go         fetches the waiting records (a "round"), and commits them once they are indexed
//	round.go         splits the round's ids into batches, while widen.go finds their dependents
//	batch.go         retries a batch, and halves it to find the id at fault
//	read.go          takes a ticket and reads the batch's rows
//	write.go         builds the documents, and takes each id's work (item.go) through four steps:
//	  claim.go       asks the ledger which documents have changed
//	  screen.go      asks the brake which writes to withhold
//	  send.go        sends the remaining writes to the engine
//	  record.go      stores each id's outcome
//	salvage.go       handles an id whose documents have failed
//	receipts.go      notes the ids that were read, for the sweep to recheck
//	traffic.go       makes bulk work and rebuilds yield to the live lane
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

// drainTimeout is how long the consumers may take to finish their work at shutdown. Kubernetes kills a pod after 30 seconds.
const drainTimeout = 20 * time.Second

// Consumers runs this instance's Kafka consumers, one in each topic's consumer group.
type Consumers struct {
	Env         string
	DB          *sql.DB
	Kafka       *producer.Producer
	Engine      *search.Client
	Builder     *index.Builder
	Brake       *brake.Brake
	Retries     *retry.Tracker
	Recorder    *telemetry.Recorder
	Attachments AttachmentReader

	traffic traffic
	sizes   batchSizes
}

// Run consumes events until ctx ends, and then finishes the work in progress. While the database or the engine is unreachable, it
// leaves the consumer groups, so that other instances get the partitions.
func (c *Consumers) Run(ctx context.Context) error {
	return retry.While(ctx, "the partitions", c.pingServers, c.consume)
}

func (c *Consumers) pingServers(ctx context.Context) error {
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
			abandon() // a server is unreachable, so the work in progress could not finish anyway
		}
		time.AfterFunc(drainTimeout, abandon)
	})

	for _, topic := range c.Kafka.Topics() {
		g := &group{Consumers: c, topic: topic, pace: paceOf(topic), stop: stop}
		groups.Go(func() error { return g.run(work) })
	}
	return groups.Wait()
}
