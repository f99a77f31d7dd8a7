package telemetry

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/producer"
)

func TestLastUpdateCountsOnlyIfTheCommitCanHaveBeenThen(t *testing.T) {
	taking := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	drained, between := taking.Add(-time.Second), taking.Add(-time.Millisecond)
	for name, c := range map[string]struct {
		reported, drained, want time.Time
		basis                   event.Basis
	}{
		"plausible":       {between, drained, between, event.FromLastUpdate},
		"stale":           {taking.Add(-time.Hour), drained, drained, event.FromLastPoll},
		"in the future":   {taking.Add(time.Hour), drained, drained, event.FromLastPoll},
		"before any poll": {taking.Add(-time.Hour), time.Time{}, taking, event.FromTaking},
	} {
		if got, basis := beginning(event.CauseDelta, c.reported, c.drained, taking); !got.Equal(c.want) || basis != c.basis {
			t.Errorf("%s: counted from %s (%s), want %s (%s)", name, got, basis, c.want, c.basis)
		}
	}
}

func TestClockFollowsADatabaseWhoseDateDiffers(t *testing.T) {
	var c clock
	database := func() time.Time { return time.Now().Round(0).Add(-3 * time.Hour) }
	c.set(t.Context(), func(context.Context) (time.Time, error) { return database(), nil })
	if got, want := c.now(), database(); got.After(want) || want.Sub(got) > time.Minute {
		t.Errorf("the clock says %s, the database %s", got, want)
	}
}

func TestAFanOutToAMillionMakesFewSpansAndARoundFewLinks(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	r := &Recorder{kafka: &producer.Producer{}, exportsSpans: true, tracer: provider.Tracer("")}
	traceChange := func() event.Event {
		e := event.Event{Kind: index.Category, IDs: event.IDs{1}, Lane: event.Live, Journey: &event.Journey{Published: time.Now()}}
		r.traceChange(&e)
		return e
	}
	pages := traceChange().FollowUp(index.Product, event.Build, event.Bulk, make([]int64, 1_000_000)).Pages(event.PageSize)
	r.traceFollowUps(pages, time.Now())
	r.StartRound(producer.Topic{Name: "bulk"}, pages)
	// Tracing the change makes five spans, and publishing its follow-up events makes one more. Each traced follow-up event
	// adds two: one for its wait in Kafka, and one for its processing.
	if got, want := len(spans.Started()), 6+2*tracedPages; got != want {
		t.Errorf("%d pages made %d spans, want %d", len(pages), got, want)
	}

	var changes []event.Event
	for range 200 {
		changes = append(changes, traceChange())
	}
	round := r.StartRound(producer.Topic{Name: "live"}, changes)
	first, last := round.spans[0].(sdktrace.ReadOnlySpan), round.spans[199].(sdktrace.ReadOnlySpan)
	if len(first.Links()) != linkedEvents || len(last.Links()) != 1 || !last.Links()[0].SpanContext.Equal(first.SpanContext()) {
		t.Errorf("the first span has %d links and the last %d", len(first.Links()), len(last.Links()))
	}
}

type grpcCollector struct {
	otlp.UnimplementedTraceServiceServer
	requests chan string
}

func (c grpcCollector) Export(_ context.Context, r *otlp.ExportTraceServiceRequest) (*otlp.ExportTraceServiceResponse, error) {
	c.requests <- r.String()
	return &otlp.ExportTraceServiceResponse{}, nil
}

func TestTheStandardVariablesChooseTheExporter(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "")
	if newProvider(t.Context(), Config{}) != nil {
		t.Fatal("there is a provider with no endpoint")
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	server, collector := grpc.NewServer(), grpcCollector{requests: make(chan string, 1)}
	otlp.RegisterTraceServiceServer(server, collector)
	go func() { _ = server.Serve(listener) }() // Serve returns when the server is stopped
	defer server.Stop()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://"+listener.Addr().String())
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
	t.Setenv("OTEL_SERVICE_NAME", "shop-indexer")
	provider := newProvider(t.Context(), Config{})
	_, span := provider.Tracer("").Start(t.Context(), "a span")
	span.End()
	testbed.Must(t, provider.Shutdown(t.Context()))
	if len(collector.requests) == 0 || !strings.Contains(<-collector.requests, "shop-indexer") {
		t.Error("no span of that service came over gRPC")
	}
}
