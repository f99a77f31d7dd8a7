package producer

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ClusterAskers returns, for each broker in the setting, a function that asks it for the id of its cluster.
func (p *Producer) ClusterAskers() map[string]func(context.Context) (string, error) {
	askers := map[string]func(context.Context) (string, error){}
	for i, seed := range p.client.SeedBrokers() {
		askers[p.config.Brokers[i]] = func(ctx context.Context) (string, error) { return clusterOf(ctx, seed) }
	}
	// A client stays with the brokers that it has come to know, even when the setting's names lead elsewhere.
	if known := p.client.DiscoveredBrokers(); len(known) > 0 {
		askers["the brokers in use"] = func(ctx context.Context) (string, error) { return clusterOf(ctx, p.client) }
	}
	return askers
}

func clusterOf(ctx context.Context, broker kmsg.Requestor) (string, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{} // nil would ask for them all
	reply, err := request.RequestWith(ctx, broker)
	if err != nil || reply.ClusterID == nil {
		return "", Describe(unreachable, err)
	}
	return *reply.ClusterID, nil
}

// TopicIDs is EnsureTopics without creating any.
func (p *Producer) TopicIDs(ctx context.Context) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	metadata, err := p.admin.Metadata(ctx, names(p.Topics())...)
	ids := map[string]string{}
	for name, topic := range metadata.Topics {
		switch {
		case topic.Err == nil:
			ids[name] = topic.ID.String()
		case !errors.Is(topic.Err, kerr.UnknownTopicOrPartition):
			err = topic.Err
		}
	}
	return ids, Describe("cannot list Kafka's topics, check TIDELTA_KAFKA_BROKERS", err)
}
