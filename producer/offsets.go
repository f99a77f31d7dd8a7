package producer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// readMaxWait is how long a broker may wait for more records before it answers a fetch. It is short, because Producer.Read
// asks only for records that already exist.
const readMaxWait = 50 * time.Millisecond

// Partition is one partition of a topic.
type Partition struct {
	Topic  Topic
	Number int32
}

// Span is a range of offsets in one partition. It includes From and excludes To.
type Span struct {
	Partition
	From, To int64
	// Backlog sets Gap if the committed offset is outside the partition's range, which means that events were lost.
	Gap bool
}

// Len is the number of records in s.
func (s Span) Len() int64 { return max(0, s.To-s.From) }

// Backlog returns, for each partition, the range of offsets that the topic's consumer group has not committed.
//
// It reads the committed offsets before the end offsets, so that it cannot miss a change's dependents. A consumer publishes the
// dependents' events before it commits the change. So if a change is committed, those events are committed or in the result.
func (p *Producer) Backlog(ctx context.Context, topics ...Topic) ([]Span, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	groups := p.admin.FetchManyOffsets(ctx, names(topics)...)
	for _, group := range groups {
		if err := errors.Join(group.Err, group.Fetched.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
			return nil, Describe("cannot read Kafka's committed offsets, check TIDELTA_KAFKA_BROKERS", err)
		}
	}
	spans, err := p.Retained(ctx, topics...)
	for i, span := range spans {
		committed, ok := groups[span.Topic.Name].Fetched.Lookup(span.Topic.Name, span.Number)
		if !ok || committed.At < 0 {
			committed.At = 0
		}
		spans[i].Gap = committed.At < span.From || committed.At > span.To
		// If the committed offset is past the partition's end, the broker has lost records. All its records then count as unread.
		if committed.At <= span.To {
			spans[i].From = max(span.From, committed.At)
		}
	}
	return spans, err
}

// Retained returns, for each partition, the range of offsets that Kafka still has.
func (p *Producer) Retained(ctx context.Context, topics ...Topic) ([]Span, error) {
	return p.spans(ctx, topics, p.admin.ListStartOffsets, p.admin.ListEndOffsets)
}

// Since returns, for each partition, the offsets of the records published at or after the given time.
func (p *Producer) Since(ctx context.Context, since time.Time, topics ...Topic) ([]Span, error) {
	return p.spans(ctx, topics, func(ctx context.Context, names ...string) (kadm.ListedOffsets, error) {
		return p.admin.ListOffsetsAfterMilli(ctx, since.UnixMilli(), names...)
	}, p.admin.ListEndOffsets)
}

func (p *Producer) spans(ctx context.Context, topics []Topic, listStarts, listEnds func(context.Context, ...string) (kadm.ListedOffsets, error)) ([]Span, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	starts, startsErr := listStarts(ctx, names(topics)...)
	ends, endsErr := listEnds(ctx, names(topics)...)
	if err := cmp.Or(startsErr, endsErr, starts.Error(), ends.Error()); err != nil {
		return nil, Describe("cannot read Kafka's offsets", err)
	}
	var spans []Span
	for _, topic := range topics {
		for number, end := range ends[topic.Name] {
			spans = append(spans, Span{Partition: Partition{topic, number}, From: starts[topic.Name][number].Offset, To: end.Offset})
		}
	}
	return spans, nil
}

// Read calls visit for each record in the spans. It joins no consumer group, and commits no offsets.
func (p *Producer) Read(ctx context.Context, spans []Span, visit func(Span, *kgo.Record) error) error {
	type key struct {
		topic     string
		partition int32
	}
	unread := map[key]Span{}
	starts := map[string]map[int32]kgo.Offset{}
	for _, span := range spans {
		if span.Len() == 0 {
			continue
		}
		if starts[span.Topic.Name] == nil {
			starts[span.Topic.Name] = map[int32]kgo.Offset{}
		}
		starts[span.Topic.Name][span.Number] = kgo.NewOffset().At(span.From)
		unread[key{span.Topic.Name, span.Number}] = span
	}
	if len(unread) == 0 {
		return nil
	}
	client, err := p.NewReader(kgo.ConsumePartitions(starts), kgo.FetchMaxWait(readMaxWait))
	if err != nil {
		return err
	}
	defer client.Close()

	for len(unread) > 0 {
		fetchCtx, cancel := context.WithTimeout(ctx, callTimeout)
		records, failures := Unpack(client, client.PollFetches(fetchCtx))
		cancel()
		if len(failures) > 0 {
			return Describe("cannot read from Kafka", failures[0].Err)
		}
		for _, record := range records {
			at := key{record.Topic, record.Partition}
			span, wanted := unread[at]
			if wanted && record.Offset < span.To && !record.Attrs.IsControl() {
				if err := visit(span, record); err != nil {
					return err
				}
			}
			if record.Offset >= span.To-1 {
				delete(unread, at)
			}
		}
	}
	return nil
}
