// Package wait waits until committed changes are searchable: first for the leader to publish them, then for the consumers.
package wait

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/retry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	roundInterval   = 25 * time.Millisecond // how often to check that the leader has finished; one cheap query
	backlogInterval = 50 * time.Millisecond // how often to check the backlog; several requests to Kafka
)

// Outstanding is the error of a wait that timed out or was cancelled.
type Outstanding struct {
	What string
	Err  error
}

func (o *Outstanding) Error() string { return "still waiting for " + o.What }
func (o *Outstanding) Unwrap() error { return o.Err }

// Await polls until waitingFor returns "". If ctx ends first, Await returns an Outstanding error with waitingFor's last result.
func Await(ctx context.Context, interval time.Duration, waitingFor func() (string, error)) error {
	var last string
	err := retry.Poll(ctx, interval, func() (bool, error) {
		what, err := waitingFor()
		if err == nil {
			last = what
		}
		return what == "", err
	})
	if err != nil && ctx.Err() != nil && last != "" {
		return &Outstanding{last, ctx.Err()}
	}
	return err
}

// Round asks the leader to run one of its jobs once, such as the poller. It waits, and returns the job's finishing time.
func Round(ctx context.Context, db *sql.DB, loop state.Loop) (time.Time, error) {
	asked, err := state.Ask(ctx, db, loop)
	if err != nil {
		return time.Time{}, err
	}
	var barrier state.Barrier
	err = Await(ctx, roundInterval, func() (_ string, err error) {
		barrier, err = state.ReadBarrier(ctx, db, loop)
		switch {
		case err != nil || barrier.Answered >= asked:
			return "", err
		case barrier.Asked < asked:
			return "", errors.New("the database went back in time during the wait")
		}
		return "the " + string(loop) + " to make a round", nil
	})
	return barrier.AnsweredAt, err
}

// Changes waits for every change reported so far, and for its dependents, until each is searchable or withheld by the brake.
// It does not wait for rebuilds, attachments or open transactions.
func Changes(ctx context.Context, db *sql.DB, kafka *producer.Producer) error {
	before, err := state.ReadBrakeStanding(ctx, db)
	if err != nil {
		return err
	}
	if err := publishAndDrain(ctx, db, kafka); err != nil {
		return err
	}
	after, err := state.ReadBrakeStanding(ctx, db)
	if err != nil || len(after.Holds) == 0 && !after.ReleasedSince(before) {
		return err
	}
	// The shop may have corrected a held store's data, so ask the brake to check again.
	// Releasing a store queues its withheld ids, so wait until those ids are indexed too.
	if _, err := Round(ctx, db, state.Braking); err != nil {
		return err
	}
	return publishAndDrain(ctx, db, kafka)
}

func publishAndDrain(ctx context.Context, db *sql.DB, kafka *producer.Producer) error {
	if _, err := Round(ctx, db, state.Sweep); err != nil {
		return err
	}
	cutoff, err := Round(ctx, db, state.Poller)
	if err != nil {
		return err
	}
	return drain(ctx, kafka, cutoff, kafka.ChangeTopics())
}

// Attachments returns once the text of every attachment requested so far is searchable.
func Attachments(ctx context.Context, db *sql.DB, kafka *producer.Producer) error {
	cutoff, err := db.Now(ctx)
	if err != nil {
		return err
	}
	return drain(ctx, kafka, cutoff, append(kafka.ChangeTopics(), kafka.AttachmentTopic()))
}

func drain(ctx context.Context, kafka *producer.Producer, cutoff time.Time, topics []producer.Topic) error {
	b := backlog{kafka: kafka, topics: topics, cutoff: cutoff, partitions: map[producer.Partition]scanned{}}
	return Await(ctx, backlogInterval, func() (string, error) { return b.outstanding(ctx) })
}

// A backlog finds the events that consumers have yet to commit. It ignores changes that the poller picked up after the cutoff.
// Otherwise a wait would never end in a busy shop.
type backlog struct {
	kafka      *producer.Producer
	topics     []producer.Topic
	cutoff     time.Time
	partitions map[producer.Partition]scanned
}

type scanned struct {
	to      int64 // the next offset to read
	oldEnds int64 // the offset after the last event from before the cutoff
}

func (b *backlog) outstanding(ctx context.Context) (string, error) {
	spans, err := b.kafka.Backlog(ctx, b.topics...)
	if err != nil {
		return "", err
	}
	// Reading the topics slows the consumers, so skip it if an event that was read earlier is still uncommitted.
	if what := b.known(spans); what != "" {
		return what, nil
	}
	unread := slices.Clone(spans)
	for i, span := range spans {
		unread[i].From = max(span.From, b.partitions[span.Partition].to)
	}
	err = b.kafka.Read(ctx, unread, func(span producer.Span, record *kgo.Record) error {
		progress := b.partitions[span.Partition]
		progress.to = record.Offset + 1
		// Wait for a malformed record too. A consumer commits it after making it a dead letter.
		if e, err := b.kafka.Decode(span.Topic, record); err != nil || !e.TakenAt.After(b.cutoff) {
			progress.oldEnds = progress.to
		}
		b.partitions[span.Partition] = progress
		return nil
	})
	return b.known(spans), err
}

func (b *backlog) known(spans []producer.Span) string {
	for _, span := range spans {
		if span.Gap {
			return fmt.Sprintf("a consumer to notice that partition %d of %s has lost events", span.Number, span.Topic.Name)
		}
		// If the partition now ends before the offset that was already read, its topic was recreated.
		if b.partitions[span.Partition].to > span.To {
			delete(b.partitions, span.Partition)
		}
		if left := b.partitions[span.Partition].oldEnds - span.From; left > 0 {
			return fmt.Sprintf("%d events in partition %d of %s", left, span.Number, span.Topic.Name)
		}
	}
	return ""
}
