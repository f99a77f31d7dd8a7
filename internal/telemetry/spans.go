package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.44.0"
	"go.opentelemetry.io/otel/trace"

	"tidelta/internal/event"
	"tidelta/internal/telemetry/history"
	"tidelta/sql"
	"tidelta/transforms"
)

const (
	// tracedPages limits how many events are traced for each kind of dependent, so that a trace does not grow with the catalog.
	tracedPages = 3
	// linkedEvents is the most span links that the first span of a round gets. OpenTelemetry allows 128 per span.
	linkedEvents = 64
	// shownIDs is how many of an event's ids a span lists: enough to recognize the event, while keeping the span small.
	shownIDs = 10
	// shortestWait is the shortest waiting time that gets its own span.
	shortestWait = time.Millisecond
)

// untraced returns an unsampled trace context, which tells every consumer not to trace the event.
func untraced() trace.SpanContext {
	var config trace.SpanContextConfig
	_, _ = rand.Read(config.TraceID[:]) // rand.Read never fails
	_, _ = rand.Read(config.SpanID[:])
	return trace.NewSpanContext(config)
}

func (r *Recorder) start(parent trace.SpanContext, name string, kind trace.SpanKind, at time.Time, attributes ...attribute.KeyValue) trace.Span {
	_, span := r.tracer.Start(trace.ContextWithSpanContext(context.Background(), parent), name,
		trace.WithSpanKind(kind), trace.WithTimestamp(at), trace.WithAttributes(attributes...))
	return span
}

type openSpans []trace.Span

func (spans openSpans) end(at time.Time, err error) {
	for _, span := range spans {
		if span == nil {
			continue
		}
		if err != nil {
			// An error's text may name hosts and roles, so the span gets only the error's type.
			span.SetStatus(codes.Error, "failed, and will be done again")
			span.SetAttributes(semconv.ErrorType(err))
		}
		span.End(trace.WithTimestamp(at))
	}
}

// traceChange starts a new trace for e, an event that reports a change. It stores the trace context in e.Trace.
func (r *Recorder) traceChange(e *event.Event) openSpans {
	j := e.Journey
	t := timeline{j.Began, j.Taking, e.TakenAt, j.Published}.ordered()
	root := r.start(trace.SpanContext{}, "change "+string(e.Kind), trace.SpanKindInternal, t[0],
		append(describe(*e), attribute.String("tidelta.basis", string(j.Basis)))...)
	for i, stage := range history.Stages[:len(t)-1] {
		kind, attributes := trace.SpanKindInternal, []attribute.KeyValue(nil)
		if stage == history.Take {
			kind, attributes = trace.SpanKindClient, postgres(stage)
		}
		r.start(root.SpanContext(), string(stage), kind, t[i], attributes...).End(trace.WithTimestamp(t[i+1]))
	}
	e.Trace = root.SpanContext()
	send := r.startSend(*e, j.Published)
	e.Trace = send.SpanContext()
	return openSpans{send, root}
}

func (r *Recorder) startSend(e event.Event, at time.Time) trace.Span {
	topic := r.kafka.Topic(e.Kind, e.Lane).Name
	return r.start(e.Trace, "send "+topic, trace.SpanKindProducer, at, semconv.MessagingSystemKafka,
		semconv.MessagingOperationTypeSend, semconv.MessagingOperationName("send"), semconv.MessagingDestinationName(topic))
}

// traceFollowUps groups the follow-up events by parent span, kind, lane and action, and starts one "send" span per group.
// It marks all but the first few events of each group as unsampled, so that their consumers do not trace them.
func (r *Recorder) traceFollowUps(followUps []event.Event, at time.Time) (open openSpans) {
	type step struct {
		cause  trace.SpanID
		kind   event.Kind
		lane   event.Lane
		action event.Action
	}
	steps := map[step][]*event.Event{}
	for i, e := range followUps {
		if e.Trace.IsSampled() {
			key := step{e.Trace.SpanID(), e.Kind, e.Lane, e.Action}
			steps[key] = append(steps[key], &followUps[i])
		}
	}
	for key, pages := range steps {
		traced := min(len(pages), tracedPages)
		switch {
		case key.kind == event.Attachment: // not traced further, since an attachment can cause any number of events
			traced = 0
		case key.action == event.Next:
			traced = 1
		}
		send := r.startSend(*pages[0], at)
		open = append(open, send)
		if len(pages) > 1 {
			send.SetAttributes(semconv.MessagingBatchMessageCount(len(pages)), attribute.Int("tidelta.untraced_events", len(pages)-traced))
		}
		for i, e := range pages {
			e.Trace = send.SpanContext()
			if i >= traced {
				e.Trace = e.Trace.WithTraceFlags(e.Trace.TraceFlags().WithSampled(false))
			}
		}
	}
	return open
}

// startSpans starts a span for each sampled event in r.events[from:]. It adds span links between the first span and the others.
func (r *Round) startSpans(from int, at time.Time) {
	if !r.recorder.exportsSpans {
		return
	}
	var first trace.Span
	links := 0
	for i, e := range r.events {
		if i < from || !e.Trace.IsSampled() {
			continue
		}
		j := journey(e)
		t := timeline{cmp.Or(j.Forwarded, j.Published), r.recorder.clock.at(at)}.ordered()
		r.recorder.start(e.Trace, string(history.Kafka), trace.SpanKindInternal, t[0]).End(trace.WithTimestamp(t[1]))
		span := r.recorder.start(e.Trace, "process "+r.topic.Name, trace.SpanKindConsumer, t[1], append(describe(e),
			semconv.MessagingSystemKafka, semconv.MessagingOperationTypeProcess, semconv.MessagingOperationName("process"),
			semconv.MessagingDestinationName(r.topic.Name), semconv.MessagingConsumerGroupName(r.topic.Name),
			semconv.MessagingKafkaMessageKey(string(e.Key())))...)
		r.spans[i] = span
		r.events[i].Trace = span.SpanContext()
		if first == nil {
			first = span
			continue
		}
		span.AddLink(trace.Link{SpanContext: first.SpanContext()})
		links++
		if links <= linkedEvents {
			first.AddLink(trace.Link{SpanContext: span.SpanContext()})
		}
	}
}

func (r *Round) traceStages(parent trace.Span, t timeline, b *Batch, failed []int64) {
	parent.SetAttributes(attribute.Int("tidelta.round.events", len(r.events)), attribute.Float64("tidelta.latency_seconds", t.total().Seconds()))
	if len(failed) > 0 {
		parent.SetStatus(codes.Error, strconv.Itoa(len(failed))+" of its ids became dead letters")
		parent.SetAttributes(semconv.ErrorTypeKey.String("dead_letter"))
	}
	for i := slices.Index(history.Stages, history.Turn); i < len(history.Stages); i++ {
		stage, kind := history.Stages[i], trace.SpanKindClient
		var attributes []attribute.KeyValue
		switch stage {
		case history.Read:
			attributes = append(postgres(stage), attribute.Int("tidelta.batch.ids", len(b.IDs)), attribute.String("tidelta.slowest_query", b.slowestQuery()))
		case history.Bulk:
			attributes = append(engine(stage), attribute.Int("tidelta.batch.documents", b.Documents))
		case history.Refresh:
			attributes = engine(stage)
		case history.Transform:
			kind = trace.SpanKindInternal
		default: // in the other stages the event is only waiting
			kind = trace.SpanKindInternal
			if t.stage(i) < shortestWait {
				continue
			}
		}
		r.recorder.start(parent.SpanContext(), string(stage), kind, t[i], attributes...).End(trace.WithTimestamp(t[i+1]))
	}
}

func (b Batch) slowestQuery() string {
	if len(b.Queries) == 0 {
		return ""
	}
	return slices.MaxFunc(b.Queries, func(x, y sql.Timing) int { return cmp.Compare(x.Execution+x.Fetch, y.Execution+y.Fetch) }).Query
}

func describe(e event.Event) []attribute.KeyValue {
	ids := transforms.FormatIDs(e.IDs[:min(len(e.IDs), shownIDs)])
	return []attribute.KeyValue{
		attribute.String("tidelta.type", string(e.Kind)), attribute.String("tidelta.lane", string(e.Lane)),
		attribute.String("tidelta.action", string(e.Action)), attribute.String("tidelta.cause", string(e.Cause)),
		attribute.StringSlice("tidelta.ids", ids), attribute.Int("tidelta.id_count", len(e.IDs)),
	}
}

func postgres(stage history.Stage) []attribute.KeyValue {
	return []attribute.KeyValue{semconv.DBSystemNamePostgreSQL, semconv.DBQuerySummary(string(stage))}
}

// OpenSearch is labelled as Elasticsearch, since they share the API.
func engine(stage history.Stage) []attribute.KeyValue {
	return []attribute.KeyValue{semconv.DBSystemNameElasticsearch, semconv.DBOperationName(string(stage))}
}
