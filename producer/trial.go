package producer

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// A Need is something that indexing must be able to do with a topic.
type Need string

const (
	Create       Need = "created"
	Write        Need = "written"
	Read         Need = "read"
	JoinGroup    Need = "read as its consumer group"
	ReadSettings Need = "asked for its settings" // only `tidelta replay` needs this
)

// Refusal says that Kafka refused an operation that tidelta needs on a topic, such as writing.
type Refusal struct {
	Topic string
	Need  Need
	Err   error
}

// noPartition is a partition number that no topic has. A broker checks rights before it looks up the partition, so a request for
// this partition tests the rights and changes nothing, even if the topic is missing.
const noPartition = math.MaxInt32

// Try checks tidelta's rights on each topic, and changes nothing in Kafka. If mirror is set, it checks the mirror's topics too.
func (p *Producer) Try(ctx context.Context, mirror bool) ([]Refusal, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*callTimeout)
	defer cancel()
	topics := p.allTopics()
	if mirror {
		topics = append(topics, p.mirrorTopics()...)
	}
	metadata, err := p.admin.Metadata(ctx, names(topics)...)
	if err != nil {
		return nil, Describe("cannot list Kafka's topics", err)
	}
	// Use older versions of the Produce and Fetch requests. Newer versions name a topic by its id, which a missing topic lacks.
	byName := kversion.Stable()
	byName.SetMaxKeyVersion(kmsg.Produce.Int16(), 12)
	byName.SetMaxKeyVersion(kmsg.Fetch.Int16(), 12)
	client, err := p.NewClient(kgo.MaxVersions(byName))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	broker := client.Broker(int(metadata.Controller))

	var refusals []Refusal
	var failure error
	note := func(topic Topic, need Need, err error) {
		switch {
		case err == nil, errors.Is(err, kerr.UnknownTopicOrPartition), errors.Is(err, kerr.TopicAlreadyExists):
		case errors.As(err, new(*kerr.Error)):
			refusals = append(refusals, Refusal{topic.Name, need, err})
		default:
			failure = cmp.Or(failure, err)
		}
	}
	for _, topic := range topics {
		if metadata.Topics[topic.Name].Err != nil {
			_, err := p.requestTopic(ctx, p.admin.ValidateCreateTopics, topic, len(metadata.Brokers))
			note(topic, Create, err)
		}
		if topic.Name == p.source { // only Debezium writes this topic, and tidelta reads it without a consumer group
			note(topic, Read, tryReading(ctx, broker, topic))
		} else {
			note(topic, Write, tryWriting(ctx, broker, topic))
		}
		if slices.Contains(p.Topics(), topic) {
			note(topic, Read, tryReading(ctx, broker, topic))
			note(topic, JoinGroup, tryJoining(ctx, broker, topic))
		}
		if slices.Contains(p.ChangeTopics(), topic) {
			_, err := p.settings(ctx, topic.Name)
			note(topic, ReadSettings, err)
		}
		if failure != nil {
			break
		}
	}
	return refusals, Describe("cannot try Kafka's topics", failure)
}

func tryWriting(ctx context.Context, broker *kgo.Broker, topic Topic) error {
	request := kmsg.NewPtrProduceRequest()
	request.Acks = -1
	request.Topics = []kmsg.ProduceRequestTopic{{Topic: topic.Name, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: noPartition, Records: []byte{}}}}}
	response, err := request.RequestWith(ctx, broker)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			err = kerr.ErrorForCode(partition.ErrorCode)
		}
	}
	return err
}

func tryReading(ctx context.Context, broker *kgo.Broker, topic Topic) error {
	request, partition := kmsg.NewPtrFetchRequest(), kmsg.NewFetchRequestTopicPartition()
	partition.Partition = noPartition
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic.Name, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	response, err := request.RequestWith(ctx, broker)
	if err != nil {
		return err
	}
	err = kerr.ErrorForCode(response.ErrorCode)
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			err = kerr.ErrorForCode(partition.ErrorCode)
		}
	}
	return err
}

// tryJoining tests the right to join the topic's consumer group, with a made-up member id. The broker checks rights and the
// session timeout before it rejects the id, so the group is not disturbed.
func tryJoining(ctx context.Context, broker *kgo.Broker, topic Topic) error {
	request := kmsg.NewPtrJoinGroupRequest()
	request.Group, request.MemberID, request.ProtocolType = topic.Name, "tidelta-doctor", "consumer"
	request.SessionTimeoutMillis, request.RebalanceTimeoutMillis = int32(SessionTimeout.Milliseconds()), 1000
	request.Protocols = []kmsg.JoinGroupRequestProtocol{{Name: "none", Metadata: []byte{}}}
	response, err := request.RequestWith(ctx, broker)
	if err != nil {
		return err
	}
	if err := kerr.ErrorForCode(response.ErrorCode); errors.Is(err, kerr.GroupAuthorizationFailed) || errors.Is(err, kerr.InvalidSessionTimeout) {
		return err
	}
	return nil
}
