package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/state"
)

// The put function writes a record to partition 0 of a topic. It returns the record's position as a dead letter shows it.
func put(t *testing.T, s *e2e.Shop, topic, value string) (place string) {
	t.Helper()
	client := s.Kafka(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(32<<20))
	defer client.Close()
	record := &kgo.Record{Topic: "tidelta." + s.Env + "." + topic, Key: fmt.Appendf(nil, "%.200s", value), Value: []byte(value)}
	testbed.Must(t, client.ProduceSync(t.Context(), record).FirstErr())
	return fmt.Sprintf("%s/0@%d", record.Topic, record.Offset)
}

func awaitWhileRunning(t *testing.T, instance *e2e.Process, what string, isTrue func() bool) {
	t.Helper()
	e2e.Eventually(t, what, func() bool {
		if instance.Exited() {
			t.Fatalf("the instance has exited before %s", what)
		}
		return isTrue()
	})
}

func TestRecordsOfStrangersStopNothing(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	encodedAs(t, shop, "WIN1252") // this encoding cannot store most of the characters that a Kafka record may contain
	instance := shop.Start()
	shop.Wait()
	const newer = `{"tidelta":2,"ids":"of another shape"}`
	expectBuried := func(t *testing.T, s *e2e.Shop, places ...string) {
		t.Helper()
		awaitWhileRunning(t, instance, "the records are dead letters", func() bool {
			return s.Int("SELECT count(*) FROM tidelta.dead_letter WHERE name = ANY ($1)", places) == len(places)
		})
	}

	t.Run("a format that no instance has run is a dead letter on every topic, and no reader minds it", func(t *testing.T) {
		s := shop.In(t)
		places := []string{put(t, s, "replay", newer), put(t, s, "attachment", newer)}
		for _, lag := range s.Status().Lag {
			if lag.Lane != "replay" && lag.Kind != "attachment" {
				places = append(places, put(t, s, fmt.Sprintf("%s.%s", lag.Kind, lag.Lane), newer))
			}
		}
		expectBuried(t, s, places...)
		if !slices.ContainsFunc(deadLetters(t, s), func(l state.DeadLetter) bool { return strings.Contains(l.Reason, "format 2") }) {
			t.Errorf("no letter gives the format: %+v", deadLetters(t, s))
		}
		s.Fails(1, "dead letters", "wait")

		instance.Stop()
		waiting := put(t, s, "product.live", newer)
		s.Must("status")
		s.Must("trace", "COMPASS")
		s.Must("replay", "--since", "1h")
		instance = shop.Start()
		expectBuried(t, s, waiting)
	})

	// Some cases put a bad field in a category event. A category has dependents, so the consumer would copy the bad field
	// into the events that it publishes for those dependents.
	category := func(fields string) string {
		return `{"tidelta":1,"kind":"category","ids":["1"],"action":"U",` + fields + `}`
	}
	for _, stranger := range []struct{ name, topic, value string }{
		{"no kind", "replay", `{"tidelta":1,"ids":["1"],"action":"build"}`},
		{"a kind that the database cannot store", "product.live", `{"tidelta":1,"kind":"商品","ids":["1"],"action":"U"}`},
		{"a time that cannot be written again", "category.live", category(`"claimed_at":"2026-03-01T12:00:00+24:00"`)},
		{"a cause that fills a record", "category.live", category(`"cause":"` + strings.Repeat("x", 2<<20) + `"`)},
		{"a NUL in its run", "attachment", `{"tidelta":1,"kind":"attachment","ids":["1"],"action":"U","run":"\u0000"}`},
		{"a run in the live lane", "category.live", category(`"run":"of another"`)},
		{"a hundred thousand ids", "product.live", `{"tidelta":1,"kind":"product","action":"U","ids":["1"` + strings.Repeat(`,"1"`, 100_000) + `]}`},
		{"text that ends in an escape", "product.bulk", `{"\`},
		{"a size that only compression lets in", "product.bulk", strings.Repeat(" ", 20<<20)},
	} {
		t.Run("a record with "+stranger.name+" is a dead letter", func(t *testing.T) {
			s := shop.In(t)
			expectBuried(t, s, put(t, s, stranger.topic, stranger.value))
		})
	}

	t.Run("the marker that ends a transaction is passed", func(t *testing.T) {
		s, topic := shop.In(t), "tidelta."+shop.Env+".replay"
		client := s.Kafka(kgo.TransactionalID(s.Env), kgo.RecordPartitioner(kgo.ManualPartitioner()))
		defer client.Close()
		record := &kgo.Record{Topic: topic, Key: []byte("key"), Value: []byte("in a transaction")}
		testbed.Must(t, client.BeginTransaction())
		testbed.Must(t, client.ProduceSync(t.Context(), record).FirstErr())
		testbed.Must(t, client.EndTransaction(t.Context(), kgo.TryCommit))
		// Kafka ends a transaction with a marker record. The consumer group must commit an offset past that marker, because a
		// rebuild waits until the group has reached the end of each partition.
		awaitWhileRunning(t, instance, "the marker is committed", func() bool {
			offsets, err := kadm.NewClient(client).FetchOffsets(t.Context(), topic)
			return err == nil && offsets[topic][0].At == record.Offset+2
		})
	})

	t.Run("changes flow behind them all", func(t *testing.T) {
		s := shop.In(t)
		s.Must("replay", "--since", "1h")
		s.Must("dead", "drop", "--all")
		s.Change(rename(compass, "After the strangers"))
		expectName(t, s, compass, "After the strangers")
	})

	t.Run("an event of a newer instance stops this one at every start, and is not skipped", func(t *testing.T) {
		s := shop.In(t)
		s.Exec("UPDATE tidelta.installation SET event_format = 2") // as a newer release of tidelta does when it starts
		put(t, s, "product.live", newer)
		expectUpgrade(t, instance)
		expectUpgrade(t, s.Start())
		s.Fails(1, "upgrade", "replay", "--since", "1h")
		if letters := deadLetters(t, s); len(letters) > 0 {
			t.Errorf("it is a dead letter: %+v", letters)
		}
	})
}
