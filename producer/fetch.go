package producer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/plugin/kotel"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"tidelta/internal/event"
)

const (
	// maxBatchBytes limits the decompressed size of one Kafka record batch. The batches that tidelta writes are 1 MB at most.
	maxBatchBytes = 16 << 20
	// oversizedHeader marks the placeholder record that Unpack returns for a batch larger than maxBatchBytes.
	oversizedHeader = "tidelta-oversized"
)

// NewReader opens a client for topics of events. Pass its fetches to Unpack.
func (p *Producer) NewReader(options ...kgo.Opt) (*kgo.Client, error) {
	// Keep the control records that end Kafka transactions. Without them, a reader may never see a partition's last offset.
	return p.NewClient(append(options, kgo.KeepControlRecords(), kgo.MaxDecompressBatchBytes(maxBatchBytes))...)
}

// Unpack returns one poll's records and errors. A Kafka batch over maxBatchBytes becomes a placeholder that Decode rejects.
func Unpack(reader *kgo.Client, fetches kgo.Fetches) (records []*kgo.Record, failures []kgo.FetchError) {
	records = fetches.Records()
	for _, failure := range fetches.Errors() {
		batch, oversized := errors.AsType[*kgo.ErrDecompressTooLarge](failure.Err)
		if !oversized {
			failures = append(failures, failure)
			continue
		}
		reader.SetOffsets(map[string]map[int32]kgo.EpochOffset{batch.Topic: {batch.Partition: {Epoch: batch.Epoch, Offset: batch.NextOffset}}})
		records = append(records, &kgo.Record{
			Topic: batch.Topic, Partition: batch.Partition, Offset: batch.NextOffset - 1, LeaderEpoch: batch.Epoch,
			Headers: []kgo.RecordHeader{{Key: oversizedHeader}},
		})
	}
	return records, failures
}

// Decode returns a record's event. It fails if the event does not belong on the topic.
func (p *Producer) Decode(topic Topic, record *kgo.Record) (event.Event, error) {
	if slices.ContainsFunc(record.Headers, func(h kgo.RecordHeader) bool { return h.Key == oversizedHeader }) {
		return event.Event{}, fmt.Errorf("not a tidelta event: it ends a batch of over %d MB, which was not read", maxBatchBytes>>20)
	}
	e, err := event.Decode(record.Value)
	switch {
	case err != nil:
		return e, err
	case !p.carries(topic, e.Kind):
		return e, fmt.Errorf("not a tidelta event of this topic: its kind is %q", e.Kind)
	case e.Run != "" && topic.Lane != event.Replay && topic.Kind != event.Attachment:
		// Reject a rebuild's event on an ordinary topic. It could be merged with an ordinary event there, and the ordinary change
		// would then be lost, because a rebuild's event does not update the serving index.
		return e, errors.New("not a tidelta event of this topic: it belongs to a rebuild")
	}
	e.Lane = topic.Lane
	e.Trace = trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), kotel.NewRecordCarrier(record)))
	return e, nil
}
