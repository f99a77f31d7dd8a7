// Package telemetry turns the pipeline's timings into trace spans, metrics and a history of changes.
// It drops data rather than delay the pipeline or make an instance unready.
//
//	recorder.go          the background work
//	poller.go  round.go  what the poller and the consumers call
//	spans.go  export.go  traces
//	metrics.go           this instance's metrics
//	scrape.go  gauges.go  metrics that cover all instances
//	clock.go             the database's time
package telemetry

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"tidelta/internal/background"
	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/internal/telemetry/history"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	// queueSize limits how many measurements may wait to be recorded. Further ones are dropped, and counted in a metric.
	queueSize = 256
	// maxUnsavedRows limits how many history rows are kept in memory while the database is slow.
	maxUnsavedRows = 5000
	// saveRest is the pause between saves of the history, so that one request saves many changes.
	saveRest = 100 * time.Millisecond
	// saveTimeout keeps a hung connection from blocking all later saves.
	saveTimeout = 5 * time.Second
	// Old history rows are deleted each time trimRows new ones have been saved, so that a feed cannot bloat the table.
	trimRows = 1000
	// trimInterval is how often old history rows are deleted even if fewer than trimRows were saved.
	trimInterval = time.Minute
	// syncInterval is how often an instance reads the database's clock, and shares when the shop was last polled for changes.
	// A new leader needs the time of that poll to estimate how long a change has waited.
	syncInterval = 5 * time.Second
	// closeTimeout limits how long a shutdown waits for an unresponsive trace collector or database.
	closeTimeout = time.Second
)

// Recorder collects one instance's telemetry. It never makes the pipeline wait for a server.
type Recorder struct {
	db       *sql.DB
	kafka    *producer.Producer
	instance string

	clock        clock
	exportsSpans bool
	stopTracer   func()
	tracer       trace.Tracer
	metrics      *metrics
	queue        chan func()

	saveDue, trimDue background.Bell
	untrimmedRows    int // rows saved since the last trim; only saveWhenDue uses this, so it needs no lock
	historyFails     atomic.Bool

	mu      sync.Mutex
	drained map[event.Lane]time.Time // for each lane, the time of the last poll that left no changes waiting
	rows    []state.HistoryRow
	flows   map[state.Route]state.Flow
}

// Config identifies an instance in trace spans and in the history of changes.
type Config struct{ Instance, Version, Env string }

// New returns a Recorder. It exports trace spans only if the OTEL_* environment variables configure an exporter.
func New(ctx context.Context, config Config, db *sql.DB, kafka *producer.Producer) *Recorder {
	tracer, stopTracer := NewTracer(ctx, config)
	return &Recorder{
		db: db, kafka: kafka, instance: config.Instance, metrics: newMetrics(),
		tracer: tracer, stopTracer: stopTracer, exportsSpans: tracer != noop.Tracer{},
		queue: make(chan func(), queueSize), saveDue: background.NewBell(), trimDue: background.NewBell(),
		drained: map[event.Lane]time.Time{}, flows: map[state.Route]state.Flow{},
	}
}

// Start begins the background work. The tidelta schema must exist. Calling stop ends the work and saves any buffered history.
func (r *Recorder) Start(ctx context.Context) (stop func()) {
	_ = r.syncTimes(ctx) // read the database's clock now, so that the first change is timed correctly
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var loops sync.WaitGroup
	loops.Go(func() { r.drainQueue(ctx) })
	loops.Go(func() {
		// These jobs get their own retry.Tracker, so that their failures do not make the instance unready or count as its retries.
		_ = background.Run(ctx, new(retry.Tracker),
			background.Job{Name: "saving history", Turn: r.saveWhenDue, Rest: background.Every(saveRest)},
			background.Job{Name: "trimming history", Turn: r.trim, Rest: background.Every(trimInterval), Wake: r.trimDue},
			background.Job{Name: "reading the clock", Turn: r.syncTimes, Rest: background.Every(syncInterval)})
	})
	return func() {
		cancel()
		loops.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		loops.Go(r.stopTracer)
		_, _ = r.save(ctx)
		_ = r.syncTimes(ctx)
		loops.Wait()
	}
}

func (r *Recorder) enqueue(work func()) {
	select {
	case r.queue <- work:
	default:
		r.metrics.dropped.WithLabelValues("round").Inc()
	}
}

func (r *Recorder) drainQueue(ctx context.Context) {
	for ctx.Err() == nil || len(r.queue) > 0 {
		select {
		case work := <-r.queue:
			work()
		case <-ctx.Done():
		}
	}
}

func (r *Recorder) buffer(route state.Route, flow state.Flow, rows ...state.HistoryRow) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flows[route] = state.Flow{IDs: r.flows[route].IDs + flow.IDs, Documents: r.flows[route].Documents + flow.Documents}
	if len(r.rows) < maxUnsavedRows {
		r.rows = append(r.rows, rows...)
	} else {
		r.metrics.dropped.WithLabelValues("history").Add(float64(len(rows)))
	}
	r.saveDue.Ring()
}

// saveWhenDue runs in its own goroutine, so that a slow database does not delay the metrics.
func (r *Recorder) saveWhenDue(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-r.saveDue:
	}
	saved, err := r.save(ctx)
	r.warnOnce(ctx, err)
	r.untrimmedRows += saved
	if r.untrimmedRows >= trimRows {
		r.untrimmedRows = 0
		r.trimDue.Ring()
	}
	return nil
}

func (r *Recorder) trim(ctx context.Context) error {
	r.warnOnce(ctx, state.TrimHistory(ctx, r.db, history.RowsPerLane, history.Age, history.FlowAge))
	return nil
}

// warnOnce logs only the first of consecutive failures to write the history.
func (r *Recorder) warnOnce(ctx context.Context, err error) {
	if failedBefore := r.historyFails.Swap(err != nil); err != nil && !failedBefore && ctx.Err() == nil {
		slog.Warn("the history of changes is not being saved; indexing does not depend on it", "error", err)
	}
}

// save does not retry. If the write fails, the buffered rows are dropped and counted in a metric.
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

// syncTimes reads the database's clock. It also shares, with the other instances, the time of the last poll that left no changes
// waiting. It ignores database errors, because the instance's heartbeat already reports an outage.
func (r *Recorder) syncTimes(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, syncInterval)
	defer cancel()
	r.clock.set(ctx, r.db.Now)
	var known *time.Time
	if at := r.lastDrained(event.Bulk); !at.IsZero() {
		known = &at
	}
	if shared, err := state.Drained(ctx, r.db, known); err == nil && shared != nil {
		r.raiseDrained(*shared, event.Live, event.Bulk)
	}
	return nil
}
