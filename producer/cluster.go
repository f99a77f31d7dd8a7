package producer

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ClusterAskers returns, for each configured broker, a function that asks it for the cluster's id.
func (p *Producer) ClusterAskers() map[string]func(context.Context) (string, error) {
	askers := map[string]func(context.Context) (string, error){}
	for i, seed := range p.client.SeedBrokers() {
		askers[p.config.Brokers[i]] = func(ctx context.Context) (string, error) { return clusterOf(ctx, seed) }
	}
	// The client keeps using the brokers that it has discovered, even if the configured addresses now lead to another cluster.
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
