package main

import (
	"context"

	"tidelta/internal/sample"
)

// latencyDuring returns a measurement that compares the p99 latency under a load with the p99 latency when idle.
func latencyDuring(name string, load func(*shop, context.Context) error) func(*bench, context.Context) error {
	return func(b *bench, ctx context.Context) error {
		latency, err := b.latencyUnder(ctx, name, load)
		if err != nil {
			return err
		}
		return b.conclude(ctx, latency)
	}
}

// latencyDuringFeed measures the latency of single changes during a feed, and how much those changes slow the feed.
func (b *bench) latencyDuringFeed(ctx context.Context) error {
	var beside series
	latency, err := b.latencyUnder(ctx, "a feed", func(s *shop, ctx context.Context) error {
		took, err := seconds(func() error { return s.feed(ctx) })
		beside = append(beside, took)
		return err
	})
	if err != nil {
		return err
	}
	alone, err := repeat(b.LongRepeats, func() (float64, error) { return seconds(func() error { return b.shop.feed(ctx) }) })
	if err != nil {
		return err
	}
	return b.conclude(ctx, latency, result{Measure: "That feed against one alone", Unit: "s", Ours: beside, Baseline: alone, Goal: ratioAtMost(1.3)})
}

func (b *bench) latencyUnder(ctx context.Context, name string, load func(*shop, context.Context) error) (result, error) {
	s, err := b.indexed(ctx, usualShape(b.Entries))
	if err != nil {
		return result{}, err
	}
	idle, err := b.quietLatency(ctx, s)
	if err != nil {
		return result{}, err
	}
	loaded, err := s.measureLatency(b.LongRepeats, func() (series, error) {
		return s.streamThroughShop(ctx, b.ChangeRate, func() error { return load(s, ctx) })
	})
	return result{Measure: "p99 during " + name, Unit: "ms", Ours: loaded.p99, Baseline: idle.p99, Goal: ratioAtMost(2.5), Note: loaded.note}, err
}

func (s *shop) rebuildUntimed(ctx context.Context) error { return s.tidelta(ctx, "rebuild") }

// The feed method changes the price of every entry, except the few entries that are reserved for measuring latency.
func (s *shop) feed(ctx context.Context) error {
	return s.report(ctx, `
		WITH changed AS (UPDATE listprice SET listprice = listprice + 1 WHERE (catentry_id - $2) % $3 <> 0 RETURNING catentry_id)
		INSERT INTO ti_delta_catentry SELECT $1, catentry_id, 'U' FROM changed ON CONFLICT DO NOTHING`,
		sample.MasterCatalog, sample.FirstEntry, probeSpacing)
}

func (s *shop) renameRoot(ctx context.Context) error {
	return s.report(ctx, `
		WITH changed AS (UPDATE catgrpdesc SET name = name || '!' WHERE catgroup_id = $2)
		INSERT INTO ti_delta_catgroup VALUES ($1, $2, 'U') ON CONFLICT DO NOTHING`, sample.MasterCatalog, sample.FirstDepartment)
}

// The report method runs SQL that makes a change and writes its delta rows. It returns once the change is searchable.
func (s *shop) report(ctx context.Context, statement string, args ...any) error {
	if _, err := s.db.Exec(ctx, statement, args...); err != nil {
		return err
	}
	return s.wait(ctx)
}
