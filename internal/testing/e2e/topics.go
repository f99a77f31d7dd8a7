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
