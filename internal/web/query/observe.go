package query

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"tidelta/internal/search"
)

// An observer records a trace span and a duration for each Query API request. It records nothing that a shopper typed.
type observer struct {
	tracer  trace.Tracer
	seconds *prometheus.HistogramVec
}

func newObserver(tracer trace.Tracer) *observer {
	return &observer{tracer, prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "tidelta_query_seconds", Help: "The time that calls of the Query API took.",
		Buckets: []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
	}, []string{"call", "status"})}
}

func (o *observer) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(o.seconds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func (o *observer) observe(name, route string, handler statusHandler) http.HandlerFunc {
	// Start each series at 0. Otherwise Prometheus's rate() would miss the first request with that status.
	for _, status := range []string{"200", "400", "403", "503"} {
		o.seconds.WithLabelValues(name, status)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		begun := time.Now()
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := o.tracer.Start(ctx, "GET "+route, trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		status := handler(w, r.WithContext(ctx))
		span.SetAttributes(attribute.String("http.route", route), attribute.Int("http.response.status_code", status))
		if status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, "")
		}
		o.seconds.WithLabelValues(name, strconv.Itoa(status)).Observe(time.Since(begun).Seconds())
	}
}

// roundTrip sends searches to the engine; no other function in this package does. The searches and their reply count against
// the request's memory budget. After roundTrip returns, only the decoded results still count.
func (s *Service) roundTrip(ctx context.Context, searches ...search.Search) ([]search.Result, error) {
	ctx, span := trace.SpanFromContext(ctx).TracerProvider().Tracer("tidelta").Start(ctx, "msearch", trace.WithSpanKind(trace.SpanKindClient))
	defer span.End()
	span.SetAttributes(attribute.Int("db.operation.batch.size", len(searches)))
	taken := 0
	results, err := s.engine.SearchAll(search.WithMeter(ctx, func(bytes int) error {
		err := take(ctx, decodedSize*bytes)
		if err == nil {
			taken += decodedSize * bytes
		}
		return err
	}), searches)
	for _, result := range results {
		taken -= decodedSize * len(result.Aggregations)
		for _, hit := range result.Hits.Hits {
			taken -= decodedSize * len(hit.Source)
		}
	}
	giveBack(ctx, taken)
	return results, err
}
