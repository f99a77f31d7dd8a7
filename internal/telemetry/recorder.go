// Package telemetry turns the times that the pipeline notes into spans, metrics and history.
//
//	recorder.go  takes what is noted, and works it off beside the pipeline
//	poller.go    the poller's side: where a change's clock and trace start
//	round.go     the consumer's side: the stages of each event
//	spans.go  metrics.go  gauges.go  what comes of it
//	export.go  clock.go   where spans go, and what time it is
package telemetry

import (
	"context"
	"log/slog"
	"sync"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/internal/telemetry/history"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	// queueSize is how many pages and rounds may await the recorder. More are dropped and counted.
	queueSize = 256
	// unsavedRows is how many history rows may await the database.
	unsavedRows = 5000
	// saveRest gathers the rounds of a busy instance into few statements.
	saveRest = 100 * time.Millisecond
	// The history is trimmed after this many rows, or this long.
	trimRows, trimInterval = 1000, time.Minute
	choreInterval          = 5 * time.Second
	saveTimeout            = 5 * time.Second
	// closeTimeout is the most that a dead collector or database adds to a shutdown.
	closeTimeout = time.Second
)

// Recorder is one instance's telemetry. No method that the pipeline calls waits for anything.
type Recorder struct {
	db       *sql.DB
	kafka    *producer.Producer // only to read the backlog
	instance string

	clock    clock
	provider *sdktrace.TracerProvider // nil unless spans are exported
	tracer   trace.Tracer
	metrics  *metrics
	queue    chan func()
	unsaved  chan struct{} // signals that there are rows or flows

	mu      sync.Mutex
	drained map[event.Lane]time.Time // when the poller last left nothing behind for a lane
	rows    []state.HistoryRow
	flows   map[state.Route]state.Flow
}

// Config names an instance.
type Config struct{ Instance, Version, Env string }

// New returns a recorder that exports spans if the OTEL_* variables say where to.
func New(ctx context.Context, config Config, db *sql.DB, kafka *producer.Producer) *Recorder {
	provider := newProvider(ctx, config)
	r := &Recorder{
		db: db, kafka: kafka, instance: config.Instance,
		provider: provider, tracer: noop.Tracer{}, metrics: newMetrics(),
		queue: make(chan func(), queueSize), unsaved: make(chan struct{}, 1),
		drained: map[event.Lane]time.Time{}, flows: map[state.Route]state.Flow{},
	}
	if provider != nil {
		r.tracer = provider.Tracer("tidelta", trace.WithInstrumentationVersion(config.Version))
	}
	return r
}

// Start records until stop is called, which saves what is left. The schema must be there.
func (r *Recorder) Start(ctx context.Context) (stop func()) {
	r.chores(ctx) // the first change needs the clock
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var loops sync.WaitGroup
	loops.Go(func() { r.workOff(ctx) })
	loops.Go(func() { r.keepSaving(ctx) })
	loops.Go(func() {
		for retry.Sleep(ctx, choreInterval) == nil {
			r.chores(ctx)
		}
	})
	return func() {
		cancel()
		loops.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		if r.provider != nil {
			loops.Go(func() { _ = r.provider.Shutdown(ctx) }) // spans that it cannot export are lost
		}
		_, _ = r.save(ctx) // it counts what it loses
		r.chores(ctx)
		loops.Wait()
	}
}

// later has the recorder do some work, unless it is too far behind.
func (r *Recorder) later(work func()) {
	select {
	case r.queue <- work:
	default:
		r.metrics.dropped.WithLabelValues("round").Inc()
	}
}

func (r *Recorder) workOff(ctx context.Context) {
	for ctx.Err() == nil || len(r.queue) > 0 {
		select {
		case work := <-r.queue:
			work()
		case <-ctx.Done():
		}
	}
}

// keep holds rows and a flow for the next save.
func (r *Recorder) keep(route state.Route, flow state.Flow, rows ...state.HistoryRow) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flows[route] = state.Flow{IDs: r.flows[route].IDs + flow.IDs, Documents: r.flows[route].Documents + flow.Documents}
	if len(r.rows) < unsavedRows {
		r.rows = append(r.rows, rows...)
	} else {
		r.metrics.dropped.WithLabelValues("history").Add(float64(len(rows)))
	}
	select {
	case r.unsaved <- struct{}{}:
	default:
	}
}

// keepSaving has a loop of its own, so that a slow database delays no span and no metric.
func (r *Recorder) keepSaving(ctx context.Context) {
	trims := time.NewTicker(trimInterval)
	defer trims.Stop()
	untrimmed, failing := 0, false
	for retry.Sleep(ctx, saveRest) == nil {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-trims.C:
			untrimmed = trimRows
		case <-r.unsaved:
			var saved int
			saved, err = r.save(ctx)
			untrimmed += saved
		}
		if untrimmed >= trimRows && err == nil {
			untrimmed, err = 0, state.TrimHistory(ctx, r.db, history.RowsPerLane, history.Age, history.FlowAge)
		}
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn("the history of changes is not being saved; indexing does not depend on it", "error", err)
		}
		failing = err != nil
	}
}

// save tries once. What it cannot write is dropped and counted.
func (r *Recorder) save(ctx context.Context) (saved int, err error) {
	r.mu.Lock()
	rows, flows := r.rows, r.flows
	r.rows, r.flows = nil, map[state.Route]state.Flow{}
	r.mu.Unlock()
	if len(flows) == 0 {
		return 0, nil
	}
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	if err := state.AddHistory(ctx, r.db, rows, flows); err != nil {
		r.metrics.dropped.WithLabelValues("history").Add(float64(len(rows)))
		return 0, err
	}
	return len(rows), nil
}

// chores sets the clock, and shares the time of the last full poll with whoever polls next. If the
// database is down, the old values stand, and the heartbeat says so.
func (r *Recorder) chores(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, choreInterval)
	defer cancel()
	r.clock.set(ctx, r.db.Now)
	var known *time.Time
	if at := r.lastDrained(event.Bulk); !at.IsZero() {
		known = &at
	}
	if shared, err := state.Drained(ctx, r.db, known); err == nil && shared != nil {
		r.raiseDrained(*shared, event.Live, event.Bulk)
	}
}
