package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"tidelta/internal/control/clusters"
	"tidelta/producer"
)

func (e *exam) examineKafka(ctx context.Context) {
	if err := e.Kafka.Ping(ctx); err != nil {
		e.add(Blocks, err.Error(), "start Kafka, or correct its addresses or credentials")
		return
	}
	if !e.checkClusters(ctx, clusters.Servers{Kafka: e.Kafka}) {
		return
	}
	err := e.checkBrokers(ctx)
	if err == nil {
		err = e.tryTopics(ctx)
	}
	if err != nil {
		e.add(Blocks, err.Error(), "check that the addresses that the brokers advertise can be reached from here")
	}
}

func (e *exam) checkBrokers(ctx context.Context) error {
	const timeout = 15 * time.Second // keeps `tidelta doctor` from hanging on an unreachable broker
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client, err := e.Kafka.NewClient()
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
			e.add(Warning, fmt.Sprintf("broker %d does not answer: %v", broker.NodeID, broker.Err), "check that the address that it advertises can be reached from here")
		} else {
			e.ok("broker %d speaks the protocol of Kafka %s", broker.NodeID, broker.VersionGuess())
		}
	}
	return nil
}

// tryTopics reports each refused operation once, even if Kafka refuses it for many topics.
func (e *exam) tryTopics(ctx context.Context) error {
	refusals, err := e.Kafka.Try(ctx, e.Deltas == "mirror")
	if err != nil {
		return err
	}
	if len(refusals) == 0 {
		e.ok("the topics are there or can be created, and can be written and read")
	}
	for len(refusals) > 0 {
		first, before := refusals[0], len(refusals)
		refusals = slices.DeleteFunc(refusals, func(r producer.Refusal) bool { return r.Need == first.Need })
		text := fmt.Sprintf("the topic %s cannot be %s", first.Topic, first.Need)
		if others := before - len(refusals) - 1; others > 0 {
			text += fmt.Sprintf(", nor can %d more", others)
		}
		level := Blocks
		if first.Need == producer.ReadSettings {
			level = Warning
		}
		e.add(level, text+": "+first.Err.Error(), e.kafkaAdvice(first))
	}
	return nil
}

func (e *exam) kafkaAdvice(refusal producer.Refusal) string {
	prefix := "tidelta." + e.Env + "."
	switch {
	case errors.Is(refusal.Err, kerr.InvalidReplicationFactor):
		return "lower TIDELTA_KAFKA_REPLICATION"
	case errors.Is(refusal.Err, kerr.InvalidSessionTimeout):
		return fmt.Sprintf("let the brokers' group.min.session.timeout.ms and group.max.session.timeout.ms allow %d", producer.SessionTimeout.Milliseconds())
	case refusal.Need == producer.Create:
		return "have an admin create the topics, or allow the user to create those that start with " + prefix + " as we ask for them"
	case refusal.Need == producer.ReadSettings:
		return "`tidelta replay` needs DescribeConfigs on the topics that start with " + prefix
	}
	return "allow the user to read and write the topics, and to read as the groups, that start with " + prefix
}
