package producer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"tidelta/internal/event"
	"tidelta/internal/retry"
)

const (
	// retention is how long a new topic keeps its events. It limits how far back `tidelta replay` can go.
	retention = 7 * 24 * time.Hour
	// defaultReplication is 3, so that each write still reaches two replicas while one broker is down.
	defaultReplication = 3
	// awaitInterval is how often to check whether the brokers list a new topic. It is short, since that takes only a moment.
	awaitInterval = 20 * time.Millisecond

	minInSync = "min.insync.replicas"
)

// Stream describes the live and bulk topics of one index type.
type Stream struct {
	Kind         event.Kind
	OnePartition bool
}

// Topic is a Kafka topic. Its consumer group has the same name.
type Topic struct {
	Name string
	Kind event.Kind // empty for the replay topic, which carries every kind
	Lane event.Lane
}

// Topic returns the topic of a kind and a lane.
func (p *Producer) Topic(kind event.Kind, lane event.Lane) Topic {
	if lane == event.Replay {
		return Topic{Name: fmt.Sprintf("tidelta.%s.%s", p.config.Env, lane), Lane: lane}
	}
	if kind == event.Attachment {
		return Topic{Name: fmt.Sprintf("tidelta.%s.%s", p.config.Env, kind), Kind: kind, Lane: event.Bulk}
	}
	return Topic{Name: fmt.Sprintf("tidelta.%s.%s.%s", p.config.Env, kind, lane), Kind: kind, Lane: lane}
}

// ChangeTopics lists the live and bulk topics of each index type.
func (p *Producer) ChangeTopics() (topics []Topic) {
	for _, stream := range p.config.Streams {
		topics = append(topics, p.Topic(stream.Kind, event.Live), p.Topic(stream.Kind, event.Bulk))
	}
	return topics
}

// ReplayTopic returns the topic that a rebuild replays to fill its new indexes.
func (p *Producer) ReplayTopic() Topic { return p.Topic("", event.Replay) }

// AttachmentTopic returns the topic for attachments. It is separate, so that slow files delay nothing else.
func (p *Producer) AttachmentTopic() Topic { return p.Topic(event.Attachment, event.Bulk) }

// Topics lists every topic that tidelta consumes.
func (p *Producer) Topics() []Topic {
	return append(p.ChangeTopics(), p.AttachmentTopic(), p.ReplayTopic())
}

func (p *Producer) allTopics() []Topic { return append(p.Topics(), p.AnnouncementTopic()) }

func (p *Producer) carries(t Topic, kind event.Kind) bool {
	if t.Lane == event.Replay {
		return slices.ContainsFunc(p.config.Streams, func(s Stream) bool { return s.Kind == kind })
	}
	return kind == t.Kind
}

func names(topics []Topic) []string {
	list := make([]string, len(topics))
	for i, topic := range topics {
		list[i] = topic.Name
	}
	return list
}

// EnsureTopics is like TopicIDs, but first creates the missing topics. If all exist, it needs no right to create topics.
func (p *Producer) EnsureTopics(ctx context.Context) (map[string]string, error) {
	found, err := p.findTopics(ctx, p.allTopics(), true)
	// Callers use the ids to detect a recreated topic, whose events are lost. Omit the announcement topic: tidelta never reads it.
	delete(found, p.AnnouncementTopic().Name)
	return idsOf(found), err
}

// TopicIDs maps topic names to Kafka's topic ids, for the existing topics that tidelta consumes.
func (p *Producer) TopicIDs(ctx context.Context) (map[string]string, error) {
	found, err := p.findTopics(ctx, p.Topics(), false)
	return idsOf(found), err
}

func idsOf(topics kadm.TopicDetails) map[string]string {
	ids := map[string]string{}
	for name, topic := range topics {
		ids[name] = topic.ID.String()
	}
	return ids
}

// findTopics describes the topics that exist. With `create`, it also creates the missing ones, whose details have only an id.
func (p *Producer) findTopics(ctx context.Context, topics []Topic, create bool) (kadm.TopicDetails, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	metadata, err := p.admin.Metadata(ctx, names(topics)...)
	if err != nil {
		return nil, Describe("cannot list Kafka's topics, check TIDELTA_KAFKA_BROKERS", err)
	}
	existing := kadm.TopicDetails{}
	for _, topic := range topics {
		found := metadata.Topics[topic.Name]
		if errors.Is(found.Err, kerr.UnknownTopicOrPartition) {
			if !create {
				continue
			}
			found.ID, found.Err = p.create(ctx, topic, len(metadata.Brokers))
		}
		if errors.Is(found.Err, kerr.TopicAuthorizationFailed) {
			return nil, Describe("have an admin create the Kafka topic "+topic.Name+" and let us read and write it", found.Err)
		}
		if found.Err != nil {
			return nil, Describe("cannot create or use the Kafka topic "+topic.Name, found.Err)
		}
		existing[topic.Name] = found
	}
	return existing, nil
}

func (p *Producer) layout(topic Topic, brokers int) (int32, int16, map[string]*string) {
	partitions := p.config.Partitions
	if slices.Contains(p.config.Streams, Stream{Kind: topic.Kind, OnePartition: true}) {
		partitions = 1
	}
	replication := cmp.Or(p.config.Replication, min(brokers, defaultReplication))
	configs := map[string]*string{
		"cleanup.policy": new("delete"),
		"retention.ms":   new(strconv.FormatInt(retention.Milliseconds(), 10)),
		// Require up to two in-sync replicas, so that acknowledged events survive the loss of a broker.
		// Do not require all of them, or that loss would stop writes.
		minInSync: new(strconv.Itoa(max(1, min(replication-1, 2)))),
	}
	if topic.Lane == event.Replay {
		configs["cleanup.policy"] = new("compact,delete")
	}
	if settings := p.mirrorSettings(topic); settings != nil {
		partitions = 1
		maps.Copy(configs, settings)
	}
	return int32(partitions), int16(replication), configs
}

// createCall is kadm.Client's CreateTopics or ValidateCreateTopics.
type createCall func(context.Context, int32, int16, map[string]*string, ...string) (kadm.CreateTopicResponses, error)

// requestTopic asks Kafka to create a topic. If refused, it retries without minInSync, which Amazon MSK Serverless forbids.
func (p *Producer) requestTopic(ctx context.Context, call createCall, topic Topic, brokers int) (kadm.TopicID, error) {
	partitions, replication, configs := p.layout(topic, brokers)
	responses, err := call(ctx, partitions, replication, configs, topic.Name)
	if refusal := responses.Error(); errors.Is(refusal, kerr.PolicyViolation) || errors.Is(refusal, kerr.InvalidConfig) {
		delete(configs, minInSync)
		responses, err = call(ctx, partitions, replication, configs, topic.Name)
	}
	response := responses[topic.Name]
	if response.Err != nil && response.ErrMessage != "" {
		return response.ID, fmt.Errorf("%w (%s)", response.Err, response.ErrMessage)
	}
	return response.ID, cmp.Or(err, response.Err)
}

// create makes a topic and returns its id. If another instance has just made it, create waits until the brokers list it.
func (p *Producer) create(ctx context.Context, topic Topic, brokers int) (kadm.TopicID, error) {
	id, err := p.requestTopic(ctx, p.admin.CreateTopics, topic, brokers)
	if !errors.Is(err, kerr.TopicAlreadyExists) {
		return id, err
	}
	err = retry.Poll(ctx, awaitInterval, func() (bool, error) {
		metadata, err := p.admin.Metadata(ctx, topic.Name)
		found := metadata.Topics[topic.Name]
		id = found.ID
		if errors.Is(found.Err, kerr.UnknownTopicOrPartition) {
			return false, nil
		}
		return true, cmp.Or(err, found.Err)
	})
	return id, err
}

// Retention says when Kafka deletes a topic's old events.
type Retention struct {
	Age    time.Duration // negative if events are never dropped by age
	BySize bool
}

// Retention reads a topic's retention settings.
func (p *Producer) Retention(ctx context.Context, topic Topic) (Retention, error) {
	settings, err := p.settings(ctx, topic.Name)
	age, tooLong := time.ParseDuration(settings["retention.ms"] + "ms")
	if tooLong != nil {
		age = -1
	}
	size, hasSize := settings["retention.bytes"]
	return Retention{age, hasSize && size != "-1"}, Describe("cannot read the settings of the Kafka topic "+topic.Name, err)
}

func (p *Producer) settings(ctx context.Context, topic string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	described, err := p.admin.DescribeTopicConfigs(ctx, topic)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for _, config := range described[0].Configs {
		settings[config.Key] = config.MaybeValue()
	}
	return settings, described[0].Err
}
