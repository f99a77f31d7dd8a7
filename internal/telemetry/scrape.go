package telemetry

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"tidelta/internal/retry"
)

const (
	// gaugeLife is how long the gauges are cached, so that several scrapers do not multiply the servers' load.
	gaugeLife = 2 * time.Second
	// gaugeTimeout is well within the 10 s that Prometheus gives a scrape.
	gaugeTimeout = 3 * time.Second
)

// gauges collects the installation's state. It queries the servers only when Prometheus scrapes.
type gauges struct {
	*Recorder
	env        string
	pingEngine func(context.Context) error
	retries    *retry.Tracker

	cacheMu sync.Mutex
	last    samples
	lastAt  time.Time
}

type samples []prometheus.Metric

// The labels are given as alternating names and values.
func (s *samples) add(name string, value float64, help string, labels ...string) {
	kind, named := prometheus.GaugeValue, prometheus.Labels{}
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	for pair := range slices.Chunk(labels, 2) {
		named[pair[0]] = pair[1]
	}
	*s = append(*s, prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, named), kind, value))
}

func number(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// Describe implements prometheus.Collector. It declares no metrics in advance, because they depend on which servers answer.
func (*gauges) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (g *gauges) Collect(out chan<- prometheus.Metric) {
	g.cacheMu.Lock()
	if time.Since(g.lastAt) > gaugeLife {
		g.last = g.read()
		g.lastAt = time.Now()
	}
	all := slices.Clone(g.last)
	g.cacheMu.Unlock()

	counts := g.retries.Counts()
	for label, server := range servers {
		all.add("tidelta_retries_total", float64(counts[server]), "Attempts of this instance that failed and were made again, by the server at fault.", "server", label)
	}
	for _, sample := range all {
		out <- sample
	}
}

// servers maps each value of the metric label `server` to that server's name in error messages.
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
			s.add("tidelta_server_up", number(err == nil), "Whether a server answered for this scrape. If not, the figures that come from it are left out.", "server", server)
			answers <- s
		}()
	}
	for range readers {
		all = append(all, <-answers...)
	}
	return all
}
