package producer

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// maxSourceBatch limits the bytes in a record batch of the source topic. It is the most that Amazon MSK Serverless allows. Kafka's
// default of 1 MB is too small, because an update's record has both the old and the new long description.
const maxSourceBatch = 8 << 20

// MirrorTopics names the mirror's two topics: one for changed rows from the Debezium connector, and one for signals to it.
func MirrorTopics(env string) (source, signal string) {
	return "tidelta." + env + ".source", "tidelta." + env + ".signal"
}

func (p *Producer) mirrorSettings(topic Topic) map[string]*string {
	switch topic.Name {
	case p.source:
		return map[string]*string{"max.message.bytes": new(strconv.Itoa(maxSourceBatch)), "retention.bytes": new("-1")}
	case p.signal: // signals expire soon, because a new connector obeys every signal that is still in the topic
		return map[string]*string{"retention.ms": new("3600000")}
	}
	return nil
}

// SourceTopic describes the topic to which the connector publishes.
type SourceTopic struct {
	Name, ID   string
	Partitions int // 0 if the topic does not exist
}

func (p *Producer) mirrorTopics() []Topic { return []Topic{{Name: p.source}, {Name: p.signal}} }

// FindSourceTopic describes the source topic, and creates nothing.
func (p *Producer) FindSourceTopic(ctx context.Context) (SourceTopic, error) {
	return p.sourceTopic(ctx, false)
}

// EnsureMirrorTopics creates the mirror's missing topics, and describes the source topic.
func (p *Producer) EnsureMirrorTopics(ctx context.Context) (SourceTopic, error) {
	return p.sourceTopic(ctx, true)
}

func (p *Producer) sourceTopic(ctx context.Context, create bool) (SourceTopic, error) {
	found, err := p.findTopics(ctx, p.mirrorTopics(), create)
	if err != nil {
		return SourceTopic{}, err
	}
	partitions := len(found[p.source].Partitions)
	if create {
		partitions = max(partitions, 1) // a topic that was just created has one partition, but Kafka's reply does not list it
	}
	return SourceTopic{p.source, found[p.source].ID.String(), partitions}, nil
}

// SourceOffsets returns the source topic's first and end offsets. The end excludes Kafka transactions that are still open.
func (p *Producer) SourceOffsets(ctx context.Context) (start, end int64, err error) {
	spans, err := p.spans(ctx, []Topic{{Name: p.source}}, p.admin.ListStartOffsets, p.admin.ListCommittedOffsets)
	for _, span := range spans {
		if span.Number == 0 {
			return span.From, span.To, nil
		}
	}
	return 0, 0, cmp.Or(err, Describe("cannot read the offsets of the Kafka topic "+p.source, kerr.UnknownTopicOrPartition))
}

// SourceIsCompacted reports whether the source topic is known to be compacted.
func (p *Producer) SourceIsCompacted(ctx context.Context) bool {
	settings, _ := p.settings(ctx, p.source)
	return strings.Contains(settings["cleanup.policy"], "compact")
}

// Signal sends a Debezium signal to the named connector.
func (p *Producer) Signal(ctx context.Context, connector string, value []byte) error {
	return p.produce(ctx, []*kgo.Record{{Topic: p.signal, Key: []byte(connector), Value: value}})
}
