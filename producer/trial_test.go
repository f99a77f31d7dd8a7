package producer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"tidelta/internal/testing/testbed"
)

func TestATopicIsAskedForAgainIfKafkaRefusesItsMinimumOfReplicas(t *testing.T) {
	p, err := New(Config{Env: "trial", Brokers: strings.Split(testbed.Setting(t, "TIDELTA_KAFKA_BROKERS"), ","), Partitions: 1})
	testbed.Must(t, err)
	defer p.Close()

	for refusal, want := range map[error]error{kerr.PolicyViolation: nil, kerr.InvalidConfig: nil, kerr.TopicAuthorizationFailed: kerr.TopicAuthorizationFailed} {
		refusing := func(ctx context.Context, partitions int32, replicas int16, configs map[string]*string, topics ...string) (kadm.CreateTopicResponses, error) {
			if configs[minInSync] != nil {
				return kadm.CreateTopicResponses{topics[0]: {Err: refusal}}, nil
			}
			if configs["cleanup.policy"] == nil || configs["retention.ms"] == nil {
				t.Errorf("other settings were dropped too: %v", configs)
			}
			return p.admin.ValidateCreateTopics(ctx, partitions, replicas, configs, topics...)
		}
		if _, err := p.requestTopic(t.Context(), refusing, p.ReplayTopic(), 1); !errors.Is(err, want) {
			t.Errorf("after %v, the request gives %v, want %v", refusal, err, want)
		}
	}
}

func TestAMirrorsTopicsAreTriedOnlyForAMirror(t *testing.T) {
	// Replication exceeds the number of brokers, so Kafka refuses every topic. The refusals then show which topics Try tested.
	p, err := New(Config{Env: "trial", Brokers: strings.Split(testbed.Setting(t, "TIDELTA_KAFKA_BROKERS"), ","), Partitions: 1, Replication: 100})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()

	for mirror, want := range map[bool][]string{
		false: {"attachment", "replay", "searchable"},
		true:  {"attachment", "replay", "searchable", "source", "signal"},
	} {
		refusals, err := p.Try(t.Context(), mirror)
		if err != nil {
			t.Fatal(err)
		}
		var refused []string
		for _, refusal := range refusals {
			if refusal.Need != Create || !errors.Is(refusal.Err, kerr.InvalidReplicationFactor) {
				t.Errorf("%s cannot be %s: %v", refusal.Topic, refusal.Need, refusal.Err)
			}
			refused = append(refused, strings.TrimPrefix(refusal.Topic, "tidelta.trial."))
		}
		if !slices.Equal(refused, want) {
			t.Errorf("mirror %t: %v are refused, want %v", mirror, refused, want)
		}
	}
}
