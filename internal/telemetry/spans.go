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
)

const (
	// tracedPages is how many events of one step of a fan-out are traced. With a single one for the
	// next level, a trace grows with the depth of the hierarchy, and not with the size of the catalog.
	tracedPages = 3
	// linkedEvents is how many other changes of its round the first one links to.
	linkedEvents = 64
	shownIDs     = 10
)

// untraced returns a new context with the sampled flag off. It tells every consumer not to trace.
func untraced() trace.SpanContext {
	var config trace.SpanContextConfig
	_, _ = rand.Read(config.TraceID[:]) // it never fails
	_, _ = rand.Read(config.SpanID[:])
	return trace.NewSpanContext(config)
}

func (r *Recorder) start(parent trace.SpanContext, name string, kind trace.SpanKind, at time.Time, attributes ...attribute.KeyValue) trace.Span {
	_, span := r.tracer.Start(trace.ContextWithSpanContext(context.Background(), parent), name,
		trace.WithSpanKind(kind), trace.WithTimestamp(at), trace.WithAttributes(attributes...))
	return span
}

// openSpans end together. Some may be nil.
type openSpans []trace.Span

func (spans openSpans) end(at time.Time, err error) {
	for _, span := range spans {
		if span == nil {
			continue
		}
		if err != nil {
			// The text of an error may name hosts and roles, so it stays in the log.
			span.SetStatus(codes.Error, "failed, and will be done again")
			span.SetAttributes(semconv.ErrorType(err))
		}
		span.End(trace.WithTimestamp(at))
	}
}

// traceChange starts the trace of a reported change, and gives the event its context.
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

// traceFollowUps starts one span for each step that follows from a traced event, and turns
// tracing off for all but the step's first pages.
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
		case key.kind == event.Attachment: // its reader would pass the trace on to any number of pages
			traced = 0
		case key.action == event.Next:
			traced = 1
		}
		send := r.startSend(*pages[0], at)
		if open = append(open, send); len(pages) > 1 {
			send.SetAttributes(semconv.MessagingBatchMessageCount(len(pages)), attribute.Int("tidelta.untraced_events", len(pages)-traced))
		}
		for i, e := range pages {
			if e.Trace = send.SpanContext(); i >= traced {
				e.Trace = e.Trace.WithTraceFlags(e.Trace.TraceFlags().WithSampled(false))
			}
		}
	}
	return open
}

// startSpans continues the sampled traces of the events from some position on. The first is linked with the others both ways.
func (r *Round) startSpans(from int, at time.Time) {
	if r.recorder.provider == nil {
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
		r.spans[i], r.events[i].Trace = span, span.SpanContext()
		if first == nil {
			first = span
			continue
		}
		span.AddLink(trace.Link{SpanContext: first.SpanContext()})
		if links++; links <= linkedEvents {
			first.AddLink(trace.Link{SpanContext: span.SpanContext()})
		}
	}
}

// traceStages adds the consumer's stages under an event's span.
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
		default: // a wait, which is worth a span only if there was one
			if kind = trace.SpanKindInternal; t.stage(i) < time.Millisecond {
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
	var ids []string
	for _, id := range e.IDs[:min(len(e.IDs), shownIDs)] {
		ids = append(ids, strconv.FormatInt(id, 10))
	}
	return []attribute.KeyValue{
		attribute.String("tidelta.type", string(e.Kind)), attribute.String("tidelta.lane", string(e.Lane)),
		attribute.String("tidelta.action", string(e.Action)), attribute.String("tidelta.cause", string(e.Cause)),
		attribute.StringSlice("tidelta.ids", ids), attribute.Int("tidelta.id_count", len(e.IDs)),
	}
}

func postgres(stage history.Stage) []attribute.KeyValue {
	return []attribute.KeyValue{semconv.DBSystemNamePostgreSQL, semconv.DBQuerySummary(string(stage))}
}

// engine names the API that the client speaks, which OpenSearch shares.
func engine(stage history.Stage) []attribute.KeyValue {
	return []attribute.KeyValue{semconv.DBSystemNameElasticsearch, semconv.DBOperationName(string(stage))}
}
