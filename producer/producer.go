// Package producer is tidelta's Kafka client. Each topic has its own consumer group, so no lane can delay another.
//
//	producer.go  connects and publishes
//	topics.go    names and creates the topics
//	fetch.go     reads records as events
//	offsets.go   finds and reads backlogs
//	announce.go  tells the shop's caches what has become searchable
//	mirror.go    the topics of a mirror
//	cluster.go   identifies the cluster
//	trial.go     tests our rights, for `doctor`
package producer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/plugin/kotel"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"tidelta/internal/event"
)

// SessionTimeout is how long a dead member of a consumer group keeps its partitions. Brokers allow no less by default.
const SessionTimeout = 6 * time.Second

const (
	callTimeout    = 20 * time.Second       // long enough for Kafka to elect a new partition leader
	pingTimeout    = 5 * time.Second        // short, so that an outage is noticed soon
	metadataMinAge = 100 * time.Millisecond // lets a client find a new topic or leader soon
	fetchBytes     = 1 << 20                // bounds the memory of each reader
	bufferBytes    = 8 << 20                // bounds the memory of unacknowledged records
	maxInFlight    = 4                      // requests in flight to one broker; several, so that live events can overtake a feed
)

// Config says where Kafka is, how to sign in, and how to make topics.
type Config struct {
	Env         string
	Streams     []Stream
	Brokers     []string
	TLS         *tls.Config
	SASL        sasl.Mechanism
	Partitions  int
	Replication int // 0 means defaultReplication
}

// Producer is the Kafka client of one env. It is safe for concurrent use.
type Producer struct {
	config Config
	client *kgo.Client
	admin  *kadm.Client

	source, signal string // topic names for the mirror: row changes from Debezium, and commands to Debezium
}

// New returns a Producer, which connects to Kafka when it is first used.
func New(config Config) (*Producer, error) {
	for _, broker := range config.Brokers {
		// The Kafka client would treat a URL as a host name, and print it, password included, in every error.
		if strings.ContainsAny(broker, "@/") {
			return nil, errors.New("TIDELTA_KAFKA_BROKERS must list host:port pairs, with no scheme or credentials")
		}
	}
	p := &Producer{config: config}
	p.source, p.signal = MirrorTopics(config.Env)
	var err error
	p.client, err = p.NewClient(
		kgo.ProducerLinger(0),
		// Idempotence is off, because an idempotent client cannot give up on a write. Duplicate or reordered events do no harm.
		kgo.DisableIdempotentWrite(),
		kgo.MaxProduceRequestsInflightPerBroker(maxInFlight),
		kgo.RecordDeliveryTimeout(callTimeout),
		kgo.MaxBufferedBytes(bufferBytes),
	)
	if err != nil {
		return nil, fmt.Errorf("TIDELTA_KAFKA_BROKERS must list host:port pairs: %w", err)
	}
	p.admin = kadm.NewClient(p.client)
	return p, nil
}

// NewClient opens another client to the same cluster.
func (p *Producer) NewClient(options ...kgo.Opt) (*kgo.Client, error) {
	common := []kgo.Opt{
		kgo.SeedBrokers(p.config.Brokers...),
		kgo.ClientID("tidelta"),
		kgo.MetadataMinAge(metadataMinAge),
		kgo.FetchMaxBytes(fetchBytes),
		kgo.DisableClientMetrics(),
	}
	if p.config.TLS != nil {
		common = append(common, kgo.DialTLSConfig(p.config.TLS))
	}
	if p.config.SASL != nil {
		common = append(common, kgo.SASL(p.config.SASL))
	}
	return kgo.NewClient(append(common, options...)...)
}

// Close ends the connections.
func (p *Producer) Close() { p.client.Close() }

const unreachable = "cannot reach Kafka, check TIDELTA_KAFKA_BROKERS"

// Ping reports whether a broker answers.
func (p *Producer) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return Describe(unreachable, p.client.Ping(ctx))
}

// Publish returns once Kafka has acknowledged every event.
func (p *Producer) Publish(ctx context.Context, events []event.Event) error {
	records := make([]*kgo.Record, len(events))
	for i, e := range events {
		value, err := e.Encode()
		if err != nil {
			return err
		}
		records[i] = &kgo.Record{Topic: p.Topic(e.Kind, e.Lane).Name, Key: e.Key(), Value: value}
		propagation.TraceContext{}.Inject(trace.ContextWithSpanContext(ctx, e.Trace), kotel.NewRecordCarrier(records[i]))
	}
	return p.produce(ctx, records)
}

func (p *Producer) produce(ctx context.Context, records []*kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, 2*callTimeout)
	defer cancel()
	for _, result := range p.client.ProduceSync(ctx, records...) {
		if errors.Is(result.Err, kerr.UnknownTopicID) {
			// The topic was recreated, but the client still uses its old id. Purging makes the client look up the new id.
			p.client.PurgeTopicsFromProducing(result.Record.Topic)
		}
		if result.Err != nil {
			return Describe("cannot publish to the Kafka topic "+result.Record.Topic, result.Err)
		}
	}
	return nil
}

// Error is a failed call to Kafka.
type Error struct {
	What string
	Err  error
}

func (e *Error) Error() string { return e.What + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Server names the server at fault.
func (e *Error) Server() string { return "Kafka" }

// Describe wraps a Kafka client's error, unless it is nil.
func Describe(what string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{what, err}
}
