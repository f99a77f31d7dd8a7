package producer

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ClusterAskers returns one function for each configured broker. Each function asks its broker for the Kafka cluster's id.
func (p *Producer) ClusterAskers() map[string]func(context.Context) (string, error) {
	askers := map[string]func(context.Context) (string, error){}
	for i, seed := range p.client.SeedBrokers() {
		askers[p.config.Brokers[i]] = func(ctx context.Context) (string, error) { return clusterOf(ctx, seed) }
	}
	// Also ask the brokers that the client has discovered. It keeps using them even if the configured addresses have since been
	// pointed at another cluster.
	if known := p.client.DiscoveredBrokers(); len(known) > 0 {
		askers["the brokers in use"] = func(ctx context.Context) (string, error) { return clusterOf(ctx, p.client) }
	}
	return askers
}

func clusterOf(ctx context.Context, broker kmsg.Requestor) (string, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{} // nil would ask for every topic
	reply, err := request.RequestWith(ctx, broker)
	if err != nil || reply.ClusterID == nil {
		return "", Describe(unreachable, err)
	}
	return *reply.ClusterID, nil
}
