package producer

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"tidelta/internal/testing/testbed"
)

func TestAMirrorsTopicsAreTriedOnlyForAMirror(t *testing.T) {
	// With more replicas than there are brokers, Kafka refuses to create any topic that is tried.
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
