package e2e

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/producer"
)

// Events returns the events that have been published to a topic since a time.
func (s *Shop) Events(kind event.Kind, lane event.Lane, since time.Time) []event.Event {
	s.t.Helper()
	kafka, err := producer.New(producer.Config{Env: s.Env, Streams: index.Streams(), Brokers: s.brokers})
	testbed.Must(s.t, err)
	defer kafka.Close()
	spans, err := kafka.Since(s.t.Context(), since, kafka.Topic(kind, lane))
	testbed.Must(s.t, err)
	var events []event.Event
	testbed.Must(s.t, kafka.Read(s.t.Context(), spans, func(span producer.Span, record *kgo.Record) error {
		e, err := kafka.Decode(span.Topic, record)
		events = append(events, e)
		return err
	}))
	return events
}

// LiveHistoryNames reports whether the live lane has built an entry since the given time. It reads tidelta.history and not the
// topic, because a consumer builds some dependents without publishing events for them.
func (s *Shop) LiveHistoryNames(entry int64, since time.Time) bool {
	s.t.Helper()
	return s.Int("SELECT count(*) FROM tidelta.history WHERE (lane, kind) = ('live', 'product') AND $1 = ANY (ids) AND ended_at > $2", entry, since) > 0
}
