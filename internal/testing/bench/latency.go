package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"golang.org/x/sync/errgroup"

	"tidelta/internal/retry"
	"tidelta/internal/sample"
	"tidelta/internal/search"
	"tidelta/internal/telemetry/history"
)

// warmUps is how many runs are discarded, to let the servers' JVMs warm up.
const warmUps = 2

// latencies has the p50 and the p99 of each run, in milliseconds.
type latencies struct {
	p50, p99 series
	note     string
}

func (s *shop) measureLatency(times int, run func() (series, error)) (l latencies, err error) {
	for range times {
		before, begun := s.cpu(), time.Now()
		milliseconds, err := run()
		if err != nil {
			return l, err
		}
		l.p50, l.p99 = append(l.p50, milliseconds.percentile(0.5)), append(l.p99, milliseconds.percentile(0.99))
		l.note = fmt.Sprintf("last run: %d changes, p50 %.0f ms; %s%s", len(milliseconds), milliseconds.percentile(0.5),
			s.cpu().since(before).percentOf(time.Since(begun).Seconds()), s.slowestStages(begun))
		log.Printf("p99 %.0f ms; %s", milliseconds.percentile(0.99), l.note)
	}
	return l, nil
}

// slowestStages returns a note on where the slowest 1% of recent live changes spent their time, according to the table
// tidelta.history. The note is empty after a baseline measurement, since that bypasses tidelta.
func (s *shop) slowestStages(since time.Time) string {
	var means []float64
	err := s.db.QueryRow(context.Background(), `
		SELECT array_agg(mean ORDER BY stage) FROM (
			SELECT stage, avg(micros) / 1000 AS mean
			FROM (SELECT stages, percent_rank() OVER (ORDER BY ended_at - began_at DESC) AS rank
			      FROM tidelta.history WHERE lane = 'live' AND NOT dependent AND began_at > $1) change,
			     unnest(stages) WITH ORDINALITY spent (micros, stage)
			WHERE rank <= 0.01 GROUP BY stage) stages`, since).Scan(&means)
	if err != nil || means == nil {
		return ""
	}
	var words []string
	for i, milliseconds := range means {
		words = append(words, fmt.Sprintf("%s %.0f", history.Stages[i], milliseconds))
	}
	return "; ms of the slowest: " + strings.Join(words, ", ")
}

// streamThroughShop streams changes as a shop makes them: each is committed together with its delta row.
func (s *shop) streamThroughShop(ctx context.Context, perSecond int, during func() error) (series, error) {
	return s.stream(ctx, s.products(), perSecond, func(c change) error {
		_, err := s.db.Exec(ctx, `
			WITH changed AS (UPDATE catentry SET mfpartnumber = $2 WHERE catentry_id = $1)
			INSERT INTO ti_delta_catentry VALUES ($3, $1, 'U') ON CONFLICT DO NOTHING`, c.entry, c.token, sample.MasterCatalog)
		return err
	}, during)
}

// The probed type describes an entry that the benchmark changes to measure latency. It has the entry's manufacturer part number,
// and the documents that contain that number.
type probed struct {
	partNumber []byte
	documents  []document
}

func (c *corpus) probes() (map[int64]probed, error) {
	families, familyOf, probes := map[string][]document{}, map[int64]string{}, map[int64]probed{}
	for _, d := range c.documents {
		var fields struct {
			ID struct {
				Catentry int64 `json:",string"`
			}
			Identifier   struct{ MPN struct{ Raw string } }
			Relationship struct{ Product struct{ Group string } }
		}
		if err := json.Unmarshal(d.Source, &fields); err != nil {
			return nil, err
		}
		entry, family := fields.ID.Catentry, fields.Relationship.Product.Group
		families[family] = append(families[family], d)
		if (entry-sample.FirstEntry)%probeSpacing == 0 {
			familyOf[entry], probes[entry] = family, probed{partNumber: []byte(fields.Identifier.MPN.Raw + `"`)}
		}
	}
	for entry, p := range probes {
		p.documents = slices.DeleteFunc(slices.Clone(families[familyOf[entry]]), func(d document) bool { return !bytes.Contains(d.Source, p.partNumber) })
		probes[entry] = p
	}
	return probes, nil
}

// streamToEngine is the baseline for latency: it writes each change's documents straight to the engine, with a refresh.
// Changes that arrive during one bulk request are sent together in the next, since separate refreshes would queue up.
func (s *shop) streamToEngine(ctx context.Context, c *corpus, probes map[int64]probed, perSecond int, during func() error) (series, error) {
	queue := make(chan change, 100_000)
	writer, ctx := errgroup.WithContext(ctx)
	writer.Go(func() error {
		for first := range queue {
			due := []change{first}
			for len(queue) > 0 {
				due = append(due, <-queue)
			}
			var body requests
			for _, changed := range due {
				p := probes[changed.entry]
				for _, d := range p.documents {
					body.add("index", d.ID, bytes.ReplaceAll(d.Source, p.partNumber, []byte(changed.token+`"`)))
				}
			}
			if err := s.engine.bulk(ctx, c.index, slices.Concat(body.bodies...), true); err != nil {
				return err
			}
		}
		return nil
	})
	milliseconds, err := s.stream(ctx, c.index, perSecond, func(changed change) error { queue <- changed; return nil }, during)
	close(queue)
	if failure := writer.Wait(); failure != nil {
		return nil, failure
	}
	return milliseconds, err
}

func lasting(ctx context.Context, window time.Duration) func() error {
	return func() error { return retry.Sleep(ctx, window) }
}

// quietLatency measures tidelta's latency while healing is the only other load.
func (b *bench) quietLatency(ctx context.Context, s *shop) (_ latencies, err error) {
	if len(s.idleLatency.p99) > 0 {
		return s.idleLatency, nil
	}
	run := func() (series, error) { return s.streamThroughShop(ctx, b.ChangeRate, lasting(ctx, b.Window)) }
	if _, err := s.measureLatency(warmUps, run); err != nil {
		return latencies{}, err
	}
	s.idleLatency, err = s.measureLatency(b.Repeats, run)
	return s.idleLatency, err
}

func (b *bench) latencyAgainstFloor(ctx context.Context) error {
	s, c, err := b.shopWithCorpus(ctx)
	if err != nil {
		return err
	}
	probes, err := c.probes()
	if err != nil {
		return err
	}
	var floor latencies
	run := func() (series, error) { return s.streamToEngine(ctx, c, probes, b.ChangeRate, lasting(ctx, b.Window)) }
	err = s.paused(ctx, func() (err error) {
		if !c.loaded {
			if _, err := c.loadAll(ctx); err != nil {
				return err
			}
		}
		if err := s.engine.Finish(ctx, c.index, search.IndexOptions{}); err != nil {
			return err
		}
		_, err = s.measureLatency(warmUps, run)
		return err
	})
	if err != nil {
		return err
	}
	ours, err := b.quietLatency(ctx, s)
	if err != nil {
		return err
	}
	// The baseline is measured last, so that any gain from a warmer engine goes to the baseline.
	err = s.paused(ctx, func() (err error) {
		floor, err = s.measureLatency(b.Repeats, run)
		return err
	})
	if err != nil {
		return err
	}
	return b.conclude(ctx,
		result{Measure: "Commit to searchable, p99", Unit: "ms", Ours: ours.p99, Baseline: floor.p99, Goal: ratioAtMost(2.3), Note: ours.note},
		result{Measure: "Commit to searchable, p50", Unit: "ms", Ours: ours.p50, Baseline: floor.p50, Goal: differenceAtMost(50)})
}
