package telemetry

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

const (
	// gaugeLife is how long one reading of the servers answers scrapes.
	gaugeLife = 2 * time.Second
	// gaugeTimeout is well within the 10 s that Prometheus gives a scrape.
	gaugeTimeout = 3 * time.Second
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

var (
	serverUp   = gauge("tidelta_server_up", "Whether a server answered for this scrape. If not, the figures that come from it are left out.", "server")
	retries    = gauge("tidelta_retries_total", "Attempts of this instance that failed and were made again, by the server at fault.", "server")
	paused     = gauge("tidelta_paused", "Whether indexing is paused.")
	instances  = gauge("tidelta_instances", "Running instances that have a role.", "role")
	waiting    = gauge("tidelta_waiting_changes", "Changed ids that have not reached Kafka.", "place")
	oldest     = gauge("tidelta_oldest_waiting_seconds", "The age of the oldest change that is not searchable yet, or 0.", "place")
	lag        = gauge("tidelta_lag_events", "Events that a topic's consumers have not committed.", "type", "lane")
	letters    = gauge("tidelta_dead_letters", "Records that are set aside.")
	healed     = gauge("tidelta_drift_healed_total", "Documents that healing has found wrong and repaired, on any instance.")
	rebuilding = gauge("tidelta_rebuild_running", "Whether a rebuild or a rollback is under way or queued.")
	progress   = gauge("tidelta_rebuild_progress_ratio", "The share of its ids that the run under way has replayed, or 0.")
	runFailed  = gauge("tidelta_rebuild_failed", "Whether the latest rebuild failed, with no rollback done since.")
)

// gauges ask the servers when Prometheus asks, so they cost nothing if it never does.
type gauges struct {
	env        string
	db         *sql.DB
	kafka      *producer.Producer
	pingEngine func(context.Context) error
	retries    *retry.Tracker
	clock      *clock

	mu     sync.Mutex
	last   samples
	lastAt time.Time
}

type samples []prometheus.Metric

func (s *samples) add(desc *prometheus.Desc, value float64, labels ...string) {
	kind := prometheus.GaugeValue
	if desc == retries || desc == healed {
		kind = prometheus.CounterValue
	}
	*s = append(*s, prometheus.MustNewConstMetric(desc, kind, value, labels...))
}

func number(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// Describe names nothing, since what is collected depends on which servers answer.
func (*gauges) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (g *gauges) Collect(out chan<- prometheus.Metric) {
	g.mu.Lock()
	if time.Since(g.lastAt) > gaugeLife {
		g.last = g.read()
		g.lastAt = time.Now()
	}
	all := slices.Clone(g.last)
	g.mu.Unlock()

	counts := g.retries.Counts()
	for label, server := range servers {
		all.add(retries, float64(counts[server]), label)
	}
	for _, sample := range all {
		out <- sample
	}
}

// servers maps each value of the label `server` to the name that errors use for that server.
var servers = map[string]string{"database": "the database", "kafka": "Kafka", "engine": "the search engine", "none": ""}

func (g *gauges) read() (all samples) {
	ctx, cancel := context.WithTimeout(context.Background(), gaugeTimeout)
	defer cancel()
	readers := map[string]func(context.Context, *samples) error{
		"database": g.readDatabase,
		"kafka":    g.readKafka,
		"engine":   func(ctx context.Context, _ *samples) error { return g.pingEngine(ctx) },
	}
	answers := make(chan samples)
	for server, read := range readers {
		go func() {
			var s samples
			err := read(ctx, &s)
			s.add(serverUp, number(err == nil), server)
			answers <- s
		}()
	}
	for range readers {
		all = append(all, <-answers...)
	}
	return all
}

func (g *gauges) readDatabase(ctx context.Context, s *samples) error {
	installation, installationErr := state.ReadInstallation(ctx, g.db, g.env)
	if installationErr != nil {
		return installationErr
	}
	alive, instancesErr := state.Instances(ctx, g.db)
	dead, deadErr := state.CountDeadLetters(ctx, g.db)
	healing, healingErr := state.ReadHealing(ctx, g.db)
	open, openErr := state.UnfinishedRuns(ctx, g.db)
	failed, failedErr := state.RebuildFailed(ctx, g.db)
	if err := cmp.Or(instancesErr, deadErr, healingErr, openErr, failedErr); err != nil {
		return err
	}
	s.add(paused, number(installation.Paused()))
	for _, role := range state.Roles {
		others := func(i state.Instance) bool { return !slices.Contains(i.Roles, role) }
		s.add(instances, float64(len(slices.DeleteFunc(slices.Clone(alive), others))), string(role))
	}
	s.add(letters, float64(dead))
	s.add(healed, float64(healing.Healed))
	s.add(rebuilding, number(len(open) > 0))
	s.add(runFailed, number(failed))
	done := 0.0
	if len(open) > 0 && open[0].Total > 0 {
		done = min(1, float64(open[0].Done)/float64(open[0].Total))
	}
	s.add(progress, done)
	return cmp.Or(g.readBrake(ctx, s), g.readMirror(ctx, s), g.readSweep(ctx, s), g.readBacklog(ctx, s))
}

func (g *gauges) readBacklog(ctx context.Context, s *samples) error {
	outbox, err := changes.WaitingInOutbox(ctx, g.db)
	if err != nil {
		return err
	}
	places := map[string][]changes.Waiting{"outbox": {outbox}}
	for _, table := range shop.DeltaTables {
		rows, err := changes.WaitingIn(ctx, g.db, table)
		if err != nil {
			return err
		}
		places["deltas"] = append(places["deltas"], rows)
	}
	now, err := g.db.Now(ctx)
	if err != nil {
		return err
	}
	for place, parts := range places {
		var count int64
		var age time.Duration
		for _, part := range parts {
			if count += part.Count; part.Oldest != nil {
				age = max(age, now.Sub(*part.Oldest))
			}
		}
		s.add(waiting, float64(count), place)
		s.add(oldest, age.Seconds(), place)
	}
	return nil
}

// waitingSince is zero for a find of the sweep, whose change may be far younger than the scan before it.
func waitingSince(e event.Event) time.Time {
	if j := journey(e); j.Basis != event.FromLastScan {
		return j.Began
	}
	return time.Time{}
}

// readKafka takes the first uncommitted event of each partition for its oldest.
func (g *gauges) readKafka(ctx context.Context, s *samples) error {
	spans, err := g.kafka.Backlog(ctx, g.kafka.Topics()...)
	if err != nil {
		return err
	}
	behind := map[producer.Topic]int64{}
	var heads []producer.Span
	for _, span := range spans {
		behind[span.Topic] += span.Len()
		if slices.Contains(g.kafka.ChangeTopics(), span.Topic) {
			span.To = min(span.To, span.From+1)
			heads = append(heads, span)
		}
	}
	for topic, events := range behind {
		s.add(lag, float64(events), cmp.Or(string(topic.Kind), "all"), string(topic.Lane))
	}

	now, ages := g.clock.now(), map[event.Lane]time.Duration{event.Live: 0, event.Bulk: 0}
	err = g.kafka.Read(ctx, heads, func(span producer.Span, record *kgo.Record) error {
		if e, err := g.kafka.Decode(span.Topic, record); err == nil {
			ages[e.Lane] = max(ages[e.Lane], timeline{waitingSince(e), e.TakenAt, now}.ordered().total())
		}
		return nil
	})
	if err != nil {
		return err
	}
	for lane, age := range ages {
		s.add(oldest, age.Seconds(), string(lane))
	}
	return nil
}
