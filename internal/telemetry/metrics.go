package telemetry

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/telemetry/history"
)

// buckets are the histograms' bounds, in seconds. They cover everything from a quick stage to a long wait behind a feed.
var buckets = []float64{.001, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 1800}

type metrics struct {
	registry                                       *prometheus.Registry
	latency, sweepLatency, stages                  *prometheus.HistogramVec
	reported, documents, skipped, refused, dropped *prometheus.CounterVec
}

func newMetrics() *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m.latency = histogram("tidelta_latency_seconds", "For each event that is not the sweep's, from the earliest that its change can have been committed until it was searchable.", "type", "lane")
	m.sweepLatency = histogram("tidelta_sweep_latency_seconds", "For each event of the sweep that led to a write, an upper bound: from the last scan that did not see its change until it was searchable.", "type")
	m.stages = histogram("tidelta_stage_seconds", "For each event, the time in each stage. The stages add up to the latency.", "type", "lane", "stage")
	m.reported = counter("tidelta_changes_total", "Changed ids that the poller has published.", "type", "lane", "cause")
	m.documents = counter("tidelta_documents_written_total", "Documents sent to the engine, however many indexes each went to.", "type", "lane", "operation")
	m.skipped = counter("tidelta_documents_skipped_total", "Documents that were built and not sent, because they had not changed.", "type", "lane")
	m.refused = counter("tidelta_failed_ids_total", "Ids whose documents could not be built or were refused.", "type")
	m.dropped = counter("tidelta_telemetry_dropped_total", "Rounds not measured and history rows not saved, so as not to hold up indexing.", "what")

	// Start each series at zero. If a series first appears with a higher value, Prometheus's rate() misses that increase.
	m.dropped.WithLabelValues("round")
	m.dropped.WithLabelValues("history")
	for _, t := range index.Types {
		if !t.Shared {
			m.sweepLatency.WithLabelValues(string(t.Kind))
		}
		for _, lane := range []event.Lane{event.Live, event.Bulk, event.Replay} {
			m.countBatch(lane, Batch{Kind: t.Kind})
			if lane != event.Replay && !t.Shared {
				m.latency.WithLabelValues(string(t.Kind), string(lane))
			}
		}
	}
	return m
}

func (m *metrics) countBatch(lane event.Lane, b Batch) {
	m.documents.WithLabelValues(string(b.Kind), string(lane), "index").Add(float64(b.Documents))
	m.documents.WithLabelValues(string(b.Kind), string(lane), "delete").Add(float64(b.Deletes))
	m.skipped.WithLabelValues(string(b.Kind), string(lane)).Add(float64(b.Skipped))
	m.refused.WithLabelValues(string(b.Kind)).Add(float64(len(b.Failed)))
}

// observe records an event's latency. The sweep's events have their own histogram, because their latency is measured from the
// previous scan, which may have been an hour earlier.
func (m *metrics) observe(e event.Event, t timeline) {
	if e.Cause.Traits().FromScan {
		if journey(e).Basis == event.FromLastScan {
			m.sweepLatency.WithLabelValues(string(e.Kind)).Observe(t.total().Seconds())
		}
		return
	}
	m.latency.WithLabelValues(string(e.Kind), string(e.Lane)).Observe(t.total().Seconds())
	for i, stage := range history.Stages {
		m.stages.WithLabelValues(string(e.Kind), string(e.Lane), string(stage)).Observe(t.stage(i).Seconds())
	}
}

// Handler serves /metrics. Call it only once.
func (r *Recorder) Handler(env string, retries *retry.Tracker, pingEngine func(context.Context) error) http.Handler {
	r.metrics.registry.MustRegister(&gauges{Recorder: r, env: env, pingEngine: pingEngine, retries: retries})
	return promhttp.HandlerFor(r.metrics.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}
