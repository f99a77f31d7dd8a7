package status

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/producer"
	"tidelta/sql/changes"
	"tidelta/sql/state"
)

const (
	// StallAfter is how long changes may wait, with none being indexed, before indexing counts as stalled.
	// Even a slow batch finishes within this time.
	StallAfter = 30 * time.Second
	// countedEvents limits how many events are read from each partition to count changes. Beyond that, the count is estimated.
	countedEvents = 200
)

// Lag describes the events on a topic that its consumers have not committed.
type Lag struct {
	Topic  string     `json:"topic"`
	Kind   event.Kind `json:"kind,omitempty"`
	Lane   event.Lane `json:"lane"`
	Events int64      `json:"events"`
	// Changes is the number of ids in the events, and Oldest is when the poller took the earliest of those changes.
	// Neither is set for the replay topic or the attachment topic.
	Changes   int64      `json:"changes"`
	Estimated bool       `json:"estimated,omitempty"`
	Oldest    *time.Time `json:"oldest,omitempty"`

	topic   producer.Topic
	arrived time.Time // when the oldest event was published
}

func (p Pipeline) readLag(ctx context.Context, r *Report) error {
	spans, err := p.Kafka.Backlog(ctx, p.Kafka.Topics()...)
	if err != nil {
		return err
	}
	at := map[producer.Topic]int{}
	var heads []producer.Span
	for _, span := range spans {
		if _, known := at[span.Topic]; !known {
			at[span.Topic] = len(r.Lag)
			r.Lag = append(r.Lag, Lag{Topic: span.Topic.Name, Kind: span.Topic.Kind, Lane: span.Topic.Lane, topic: span.Topic})
		}
		r.Lag[at[span.Topic]].Events += span.Len()
		if slices.Contains(p.Kafka.ChangeTopics(), span.Topic) {
			span.To = min(span.To, span.From+countedEvents)
			heads = append(heads, span)
		}
	}

	read, ids := make([]int64, len(r.Lag)), make([][]int64, len(r.Lag))
	err = p.Kafka.Read(ctx, heads, func(span producer.Span, record *kgo.Record) error {
		i := at[span.Topic]
		read[i]++
		if e, err := p.Kafka.Decode(span.Topic, record); err == nil {
			ids[i] = append(ids[i], e.IDs...)
			r.Lag[i].note(e)
		}
		return nil
	})
	for i := range r.Lag {
		if lag := &r.Lag[i]; read[i] > 0 {
			distinct := len(slices.Compact(slices.Sorted(slices.Values(ids[i]))))
			lag.Changes, lag.Estimated = int64(distinct)*lag.Events/read[i], read[i] < lag.Events
		}
	}
	return err
}

func (l *Lag) note(e event.Event) {
	if l.Oldest == nil || e.TakenAt.Before(*l.Oldest) {
		l.Oldest = &e.TakenAt
	}
	if l.arrived.IsZero() || e.PublishedAt().Before(l.arrived) {
		l.arrived = e.PublishedAt()
	}
}

// IsStalled reports whether a change has waited on a topic for longer than StallAfter, while nothing from that topic was
// indexed. The caller must pass rates that were measured over the last StallAfter.
func IsStalled(topic producer.Topic, waited time.Duration, rates []state.Rate) bool {
	route := state.Route{Step: state.Indexed, Kind: topic.Kind, Lane: topic.Lane}
	return topic.Kind != event.Attachment && waited > StallAfter && !slices.ContainsFunc(rates, func(r state.Rate) bool { return r.Route == route })
}

func (r Report) stall(rates []state.Rate) string {
	var count int64
	var longest time.Duration
	for _, lag := range r.Lag {
		if lag.Oldest != nil && IsStalled(lag.topic, r.Now.Sub(lag.arrived), rates) {
			count += lag.Changes
			longest = max(longest, r.age(*lag.Oldest))
		}
	}
	publishes := slices.ContainsFunc(rates, func(r state.Rate) bool { return r.Step == state.Published })
	for _, waiting := range []changes.Waiting{r.Backlog.Deltas, r.Backlog.Outbox} {
		if !publishes && waiting.Oldest != nil && r.age(*waiting.Oldest) > StallAfter {
			count += waiting.Count
			longest = max(longest, r.age(*waiting.Oldest))
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("changes are not getting through: %d have waited for up to %s. A server may hang: see the log of `tidelta run`", count, longest)
}
