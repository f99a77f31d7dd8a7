package records

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/goccy/go-json"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/retry"
	"tidelta/producer"
)

// Live is a fake Debezium connector that publishes to the mirror's Kafka topic. When tidelta requests a snapshot, Live sends the
// rows of a test database.
type Live struct {
	Connector
	Tables []string

	db     Querier
	client *kgo.Client
	topic  string
	// sending is locked during Send, so that the records of a Debezium snapshot are never mixed into a transaction's records.
	sending sync.Mutex
}

// NewLive returns a Live connector, which the caller must close.
func NewLive(brokers []string, env string, db Querier, tables []string) (*Live, error) {
	source, signal := producer.MirrorTopics(env)
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.MetadataMinAge(10*time.Millisecond), kgo.ProducerLinger(0),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ConsumeTopics(signal), kgo.UnknownTopicRetries(-1))
	return &Live{Connector: Connector{Name: "tidelta-" + env, Database: "MALL"}, Tables: tables, db: db, client: client, topic: source}, err
}

// Close closes the Kafka client, which also makes Answer return.
func (l *Live) Close() { l.client.Close() }

// Send publishes records to the source topic. If the topic does not exist yet, Send waits for it.
func (l *Live) Send(ctx context.Context, values ...[]byte) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return retry.Poll(ctx, 50*time.Millisecond, func() (bool, error) {
		records := make([]*kgo.Record, len(values))
		for i, value := range values {
			records[i] = &kgo.Record{Topic: l.topic, Value: value}
		}
		err := l.client.ProduceSync(ctx, records...).FirstErr()
		if errors.Is(err, kerr.UnknownTopicID) { // the topic was deleted and created again
			l.client.PurgeTopicsFromProducing(l.topic)
			return false, nil
		}
		return true, err
	})
}

// Forget clears the Kafka client's cached metadata for the source topic. A test calls it after deleting and
// recreating the topic.
func (l *Live) Forget() { l.client.PurgeTopicsFromProducing(l.topic) }

// SendSnapshot reads the named tables and publishes their rows as a Debezium snapshot. signal is the id of the snapshot request.
func (l *Live) SendSnapshot(ctx context.Context, signal string, names []string) error {
	tables, err := ReadTables(ctx, l.db, names)
	if err != nil {
		return err
	}
	// Use a separate Connector value, because a snapshot's records do not need l's position in the source database's log.
	reader := Connector{Name: l.Name, Database: l.Database}
	return l.Send(ctx, reader.Snapshot(signal, tables)...)
}

// Answer reads tidelta's snapshot requests from the signal topic, and sends each snapshot. It runs until ctx
// ends or sending fails.
func (l *Live) Answer(ctx context.Context) error {
	for ctx.Err() == nil {
		fetches := l.client.PollFetches(ctx)
		if fetches.IsClientClosed() {
			break
		}
		for record := range fetches.RecordsAll() {
			var signal struct {
				ID   string
				Data struct {
					Collections []string `json:"data-collections"`
				}
			}
			if err := json.Unmarshal(record.Value, &signal); err != nil {
				return err
			}
			asked := regexp.MustCompile("^(?:" + signal.Data.Collections[0] + ")$")
			tables := slices.DeleteFunc(slices.Clone(l.Tables), func(name string) bool { return !asked.MatchString("MALL.WCS." + name) })
			if err := l.SendSnapshot(ctx, signal.ID, tables); err != nil && ctx.Err() == nil {
				return err
			}
		}
	}
	return nil
}
