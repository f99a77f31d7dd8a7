package producer

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// maxSourceBatch is the size in bytes of the largest batch that the source topic takes, once compressed. An update
// holds a long description twice, which passes Kafka's default of 1 MB. Amazon MSK Serverless allows no more than this.
const maxSourceBatch = 8 << 20

// MirrorTopics names the topic to which a connector publishes the source's tables, and the one from which it takes signals.
func MirrorTopics(env string) (source, signal string) {
	return "tidelta." + env + ".source", "tidelta." + env + ".signal"
}

// mirrorSettings returns the settings of a new topic if it is one of MirrorTopics, and otherwise nil.
func (p *Producer) mirrorSettings(topic Topic) map[string]*string {
	switch source, signal := MirrorTopics(p.config.Env); topic.Name {
	case source:
		return map[string]*string{"max.message.bytes": new(strconv.Itoa(maxSourceBatch)), "retention.bytes": new("-1")}
	case signal: // kept briefly, because a connector that starts for the first time obeys every signal that is still there
		return map[string]*string{"retention.ms": new("3600000")}
	}
	return nil
}

// SourceTopic is the source topic as Kafka has it.
type SourceTopic struct {
	Name, ID   string
	Partitions int // 0 if it is not there
}

// FindSourceTopic describes the source topic without creating it.
func (p *Producer) FindSourceTopic(ctx context.Context) (SourceTopic, error) {
	return p.mirrorTopics(ctx, false)
}

// EnsureMirrorTopics creates those of MirrorTopics that are missing.
func (p *Producer) EnsureMirrorTopics(ctx context.Context) (SourceTopic, error) {
	return p.mirrorTopics(ctx, true)
}

func (p *Producer) mirrorTopics(ctx context.Context, create bool) (SourceTopic, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	source, signal := MirrorTopics(p.config.Env)
	metadata, err := p.admin.Metadata(ctx, source, signal)
	if err != nil {
		return SourceTopic{}, Describe("cannot list Kafka's topics, check TIDELTA_KAFKA_BROKERS", err)
	}
	for _, name := range []string{source, signal} {
		found := metadata.Topics[name]
		if errors.Is(found.Err, kerr.UnknownTopicOrPartition) {
			if found.Err = nil; create {
				found.ID, found.Err = p.create(ctx, Topic{Name: name}, len(metadata.Brokers))
				found.Partitions = kadm.PartitionDetails{0: {}}
			}
		}
		if found.Err != nil {
			return SourceTopic{}, Describe("cannot create or use the Kafka topic "+name, found.Err)
		}
		metadata.Topics[name] = found
	}
	return SourceTopic{source, metadata.Topics[source].ID.String(), len(metadata.Topics[source].Partitions)}, nil
}

// SourceOffsets returns the offset of the source topic's first record, and the one after its last committed record.
func (p *Producer) SourceOffsets(ctx context.Context) (start, end int64, err error) {
	if start, err = p.sourceOffset(ctx, p.admin.ListStartOffsets); err == nil {
		end, err = p.sourceOffset(ctx, p.admin.ListCommittedOffsets)
	}
	return start, end, err
}

func (p *Producer) sourceOffset(ctx context.Context, list func(context.Context, ...string) (kadm.ListedOffsets, error)) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	source, _ := MirrorTopics(p.config.Env)
	listed, err := list(ctx, source)
	offset, found := listed.Lookup(source, 0)
	err = errors.Join(err, listed.Error())
	if err == nil && !found {
		err = kerr.UnknownTopicOrPartition
	}
	return offset.Offset, Describe("cannot read the offsets of the Kafka topic "+source, err)
}

// SourceIsCompacted is false also if we may not read the topic's settings.
func (p *Producer) SourceIsCompacted(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	source, _ := MirrorTopics(p.config.Env)
	described, err := p.admin.DescribeTopicConfigs(ctx, source)
	return err == nil && slices.ContainsFunc(described[0].Configs, func(c kadm.Config) bool {
		return c.Key == "cleanup.policy" && strings.Contains(c.MaybeValue(), "compact")
	})
}

// Signal sends a signal to the connector of a name.
func (p *Producer) Signal(ctx context.Context, connector string, value []byte) error {
	_, signal := MirrorTopics(p.config.Env)
	return p.produce(ctx, []*kgo.Record{{Topic: signal, Key: []byte(connector), Value: value}})
}
