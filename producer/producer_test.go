package producer

import (
	"errors"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
)

// unconnected returns a producer without a client, for tests that need no broker.
func unconnected(replication int) *Producer {
	return &Producer{config: Config{
		Env: "auth", Partitions: 8, Replication: replication,
		Streams: []Stream{{Kind: "store", OnePartition: true}, {Kind: "product"}},
	}}
}

func TestEachKindAndLaneHasItsTopic(t *testing.T) {
	p := unconnected(0)
	const want = "tidelta.auth.store.live tidelta.auth.store.bulk tidelta.auth.product.live tidelta.auth.product.bulk " +
		"tidelta.auth.attachment tidelta.auth.replay"
	if got := strings.Join(names(p.Topics()), " "); got != want {
		t.Errorf("the topics are %s", got)
	}
	if p.Topic(event.Attachment, event.Live) != p.AttachmentTopic() || p.Topic("product", event.Replay) != p.ReplayTopic() {
		t.Error("attachments and replays must each have one topic, whatever the lane or the kind")
	}
}

func TestANewTopicOutlivesABrokerWhereItCan(t *testing.T) {
	for _, c := range []struct {
		brokers, asked int
		replicas       int16
		inSync         string
	}{{1, 0, 1, "1"}, {2, 0, 2, "1"}, {3, 0, 3, "2"}, {9, 0, 3, "2"}, {9, 5, 5, "2"}, {9, 1, 1, "1"}} {
		p := unconnected(c.asked)
		if _, replicas, configs := p.layout(p.Topic("product", event.Live), c.brokers); replicas != c.replicas || *configs["min.insync.replicas"] != c.inSync {
			t.Errorf("%+v gives %d replicas, %s in sync", c, replicas, *configs["min.insync.replicas"])
		}
	}
}

func TestOnlyReplaysAreCompactedAndSmallTypesHaveOnePartition(t *testing.T) {
	p := unconnected(0)
	for topic, want := range map[Topic]struct {
		partitions int32
		cleanup    string
	}{p.Topic("store", event.Bulk): {1, "delete"}, p.Topic("product", event.Live): {8, "delete"}, p.ReplayTopic(): {8, "compact,delete"}} {
		if partitions, _, configs := p.layout(topic, 1); partitions != want.partitions || *configs["cleanup.policy"] != want.cleanup {
			t.Errorf("%s has %d partitions and the policy %s", topic.Name, partitions, *configs["cleanup.policy"])
		}
	}
}

func TestAnEventIsReadOnlyFromATopicThatCarriesItsKind(t *testing.T) {
	p := unconnected(0)
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	record := func(kind string) *kgo.Record {
		return &kgo.Record{
			Value:   []byte(`{"tidelta":1,"kind":"` + kind + `","ids":["1"],"action":"U"}`),
			Headers: []kgo.RecordHeader{{Key: "traceparent", Value: []byte("00-" + traceID + "-b7ad6b7169203331-01")}},
		}
	}
	for _, topic := range []Topic{p.Topic("product", event.Bulk), p.ReplayTopic()} {
		if e, err := p.Decode(topic, record("product")); err != nil || e.Lane != topic.Lane || e.Trace.TraceID().String() != traceID {
			t.Errorf("%s gives %+v, %v", topic.Name, e, err)
		}
		if _, err := p.Decode(topic, record("novelty")); err == nil {
			t.Errorf("%s takes an event of another kind", topic.Name)
		}
		if _, err := p.Decode(topic, &kgo.Record{Value: []byte(`{"tidelta":99}`)}); !errors.As(err, new(*event.NewerFormatError)) {
			t.Errorf("a newer format on %s gives %v", topic.Name, err)
		}
	}
}

func TestABrokerWithCredentialsIsRefusedWithoutQuotingThem(t *testing.T) {
	for _, broker := range []string{"me:secret@localhost:9092", "kafka://localhost:9092/secret"} {
		if _, err := New(Config{Brokers: []string{broker}}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v", broker, err)
		}
	}
}
