package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
)

func (d Doctor) examineKafka(ctx context.Context, n *notes) {
	if err := d.Kafka.Ping(ctx); err != nil {
		n.add(Blocks, err.Error(), "start Kafka, or correct its addresses or credentials")
	} else if err := d.checkCluster(ctx, n); err != nil {
		n.add(Blocks, err.Error(), "check that the addresses that the brokers advertise can be reached from here")
	}
}

func (d Doctor) checkCluster(ctx context.Context, n *notes) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	client, err := d.Kafka.NewClient()
	if err != nil {
		return err
	}
	admin := kadm.NewClient(client)
	defer admin.Close()

	brokers, err := admin.ApiVersions(ctx)
	if err != nil {
		return err
	}
	for _, broker := range brokers.Sorted() {
		if broker.Err != nil {
			n.add(Warning, fmt.Sprintf("broker %d does not answer: %v", broker.NodeID, broker.Err), "check that the address that it advertises can be reached from here")
		} else {
			n.ok("broker %d speaks the protocol of Kafka %s", broker.NodeID, broker.VersionGuess())
		}
	}
	if d.Replication > len(brokers) {
		n.add(Blocks, fmt.Sprintf("%d replicas need more brokers than the %d that there are", d.Replication, len(brokers)), "lower TIDELTA_KAFKA_REPLICATION")
	}

	existing, err := admin.ListTopics(ctx)
	if err != nil {
		return err
	}
	var missing []string
	for _, topic := range append(d.Kafka.Topics(), d.Kafka.AnnouncementTopic()) {
		if !existing.Has(topic.Name) {
			missing = append(missing, topic.Name)
		}
	}
	trials, err := admin.ValidateCreateTopics(ctx, 1, int16(min(len(brokers), 3)), nil, missing...)
	for _, trial := range trials.Sorted() {
		if trial.Err != nil && !errors.Is(trial.Err, kerr.TopicAlreadyExists) {
			n.add(Blocks, fmt.Sprintf("the topic %s cannot be created: %v", trial.Topic, trial.Err), "allow the user to create, describe, read and write tidelta's topics, and to read as their groups")
			break
		}
	}
	return err
}
