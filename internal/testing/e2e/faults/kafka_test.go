package faults

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/e2e/links"
	"tidelta/internal/testing/testbed"
)

func TestTopicsThatAreTamperedWith(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	shop.Set("TIDELTA_KAFKA_PARTITIONS", "1")
	shop.Start("--roles", "poller")
	consumers := shop.Start("--roles", "consumers")
	shop.Wait()
	topic := "tidelta." + shop.Env + ".product.live"
	client := shop.Kafka(kgo.RecordPartitioner(kgo.ManualPartitioner()))
	defer client.Close()
	admin := kadm.NewClient(client)
	produce := func(t *testing.T, partition int32, value string) {
		// Drop the client's cached metadata, since the topic may have been recreated or have gained partitions.
		client.PurgeTopicsFromProducing(topic)
		testbed.Must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Partition: partition, Value: []byte(value)}).FirstErr())
	}
	// strand stops the consumers and makes a change, so that the change's event stays on the topic.
	strand := func(t *testing.T, s *e2e.Shop, name string) {
		consumers.Stop()
		s.Exec(rename(compass, name))
		e2e.Eventually(t, "the change is published", func() bool {
			return s.Int("SELECT (SELECT count(*) FROM ti_delta_catentry) + (SELECT count(*) FROM tidelta.outbox) + (SELECT count(*) FROM tidelta.held)") == 0
		})
	}

	for _, when := range []string{"before the first commit", "after a commit"} {
		t.Run("events that expire "+when+" are made up for by a rebuild", func(t *testing.T) {
			s := shop.In(t)
			strand(t, s, when)
			ends, err := admin.ListEndOffsets(t.Context(), topic)
			testbed.Must(t, err)
			deleted, err := admin.DeleteRecords(t.Context(), ends.Offsets())
			testbed.Must(t, errors.Join(err, deleted.Error()))
			consumers = shop.Start("--roles", "consumers")
			s.Wait()
			expectName(t, s, compass, when)
		})
	}

	t.Run("a topic that is deleted with events on it comes back, and they are made up for", func(t *testing.T) {
		s := shop.In(t)
		strand(t, s, "Lost with its topic")
		_, err := admin.DeleteTopic(t.Context(), topic)
		testbed.Must(t, err)
		consumers = shop.Start("--roles", "consumers")
		s.Wait()
		expectName(t, s, compass, "Lost with its topic")
	})

	t.Run("a topic that is recreated under its consumer carries changes again", func(t *testing.T) {
		s := shop.In(t)
		s.Change(rename(compass, "On the old topic"))
		_, err := admin.DeleteTopic(t.Context(), topic)
		testbed.Must(t, err)
		_, _ = admin.CreateTopic(t.Context(), 1, 1, nil, topic) // this fails if tidelta has already recreated the topic
		s.Wait()
		s.Change(rename(compass, "On the new topic"))
		expectName(t, s, compass, "On the new topic")
	})

	t.Run("a new partition is consumed, and a record that is no event is kept until it is dropped", func(t *testing.T) {
		s := shop.In(t)
		grown, err := admin.CreatePartitions(t.Context(), 1, topic)
		testbed.Must(t, errors.Join(err, grown.Error()))
		e2e.Eventually(t, "the partition has a leader", func() bool {
			ends, err := admin.ListEndOffsets(t.Context(), topic)
			return err == nil && ends.Error() == nil && len(ends[topic]) == 2
		})
		produce(t, 1, "\x00\xff not JSON")
		s.Exec(rename(compass, "After the stranger"))
		s.Fails(1, "not a tidelta event", "wait")
		expectName(t, s, compass, "After the stranger")

		letters := deadLetters(t, s)
		if len(letters) != 1 || !strings.HasPrefix(letters[0].Name, topic+"/1@") {
			t.Fatalf("want one letter that says where the record was, got %+v", letters)
		}
		s.Must("dead", "drop", fmt.Sprintf("#%d", letters[0].Number))
		s.Wait()
	})
}

func TestCommitsThatHangAreReportedWhileTheBrokerAnswers(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	ways := links.New(t, shop, testbed.Setting(t, "TIDELTA_SEARCH_URL"))
	instance := ways.Shop.Start()
	shop.Wait()

	mend := ways.Broker.Swallow(kmsg.OffsetCommit)
	shop.Exec(rename(compass, "Uncommitted"))
	awaitNotReady(t, instance, "Kafka topic")
	mend()
	shop.Wait()
	awaitReady(t, instance)
}

func expectUpgrade(t *testing.T, p *e2e.Process) {
	t.Helper()
	if p.Exit() == 0 || !strings.Contains(p.Log(), "upgrade") {
		t.Errorf("want a failure that says to upgrade, got exit code %d and\n%s", p.Exit(), p.Log())
	}
}
