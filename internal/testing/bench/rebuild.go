package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/goccy/go-json"
)

// rebuild times `tidelta rebuild`, from the command to the swap.
func (s *shop) rebuild(ctx context.Context) error {
	b, err := s.measureBuild(ctx, func() error { return s.rebuildUntimed(ctx) })
	s.rebuilds = append(s.rebuilds, b)
	return err
}

// rebuildRates returns the documents a second of some rebuilds. It runs those that no row has yet.
func (s *shop) rebuildRates(ctx context.Context, times int) (rates series, err error) {
	for len(s.rebuilds) < times {
		if err := s.rebuild(ctx); err != nil {
			return nil, err
		}
	}
	for _, b := range s.rebuilds {
		rates = append(rates, float64(b.documents)/b.seconds)
	}
	return rates, nil
}

func (b *bench) shopWithCorpus(ctx context.Context) (*shop, *corpus, error) {
	s, err := b.indexed(ctx, usualShape(b.Entries))
	if err != nil {
		return nil, nil, err
	}
	c, err := s.readCorpus(ctx)
	return s, c, err
}

func (b *bench) rebuildAgainstCeiling(ctx context.Context) error {
	s, c, err := b.shopWithCorpus(ctx)
	if err != nil {
		return err
	}
	// The two take turns, so that a machine whose speed drifts favours neither.
	var ceilingCPU cpuSeconds
	ceiling, err := repeat(b.Repeats, func() (took float64, err error) {
		if err := s.rebuild(ctx); err != nil {
			return 0, err
		}
		err = s.paused(ctx, func() (err error) {
			before := s.cpu()
			took, err = c.loadAll(ctx)
			ceilingCPU = s.cpu().since(before)
			log.Printf("the ceiling took %.1f s; %s", took, ceilingCPU.perDocument(len(c.documents)))
			return err
		})
		return took, err
	})
	if err != nil {
		return err
	}
	ours, err := s.rebuildRates(ctx, b.Repeats)
	if err != nil {
		return err
	}
	peak, err := s.peakMegabytes()
	if err != nil {
		return err
	}
	middle := slices.SortedFunc(slices.Values(s.rebuilds), func(x, y build) int { return cmp.Compare(x.seconds, y.seconds) })[len(s.rebuilds)/2]
	return b.conclude(ctx, result{
		Measure: "Rebuild against the ceiling", Unit: "documents/s", Ours: ours, Baseline: ceiling.rates(len(c.documents)), Goal: ratioAtLeast(0.7),
		Note: fmt.Sprintf("%s; ceiling over %d connections; peak %.0f MB; %s", c, c.connections, peak, middle.cpu.perDocument(middle.documents)),
	})
}

// stageOf says which of the seven stages writes a field. Any other is in the first.
var stageOf = map[string]int{
	"category": 1, "category_ids": 1, "path": 1, "path_name": 1,
	"relationship": 2, "associations": 2,
	"attributes": 3, "attribute_text": 3,
	"prices":      4,
	"inventories": 5,
	"url":         6,
}

const stageCount = 7

// splitIntoStages makes the partial updates that add up to some documents.
func splitIntoStages(documents []document) ([]requests, error) {
	stages := make([]requests, stageCount)
	for _, d := range documents {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(d.Source, &fields); err != nil {
			return nil, err
		}
		var parts [stageCount][]byte
		for name, value := range fields {
			parts[stageOf[name]] = fmt.Appendf(parts[stageOf[name]], ",%q:%s", name, []byte(value))
		}
		for stage, part := range parts {
			if len(part) > 0 {
				stages[stage].add("update", d.ID, fmt.Appendf(nil, `{"doc_as_upsert":true,"doc":{%s}}`, part[1:]))
			}
		}
	}
	return stages, nil
}

func (b *bench) rebuildAgainstStages(ctx context.Context) error {
	s, c, err := b.shopWithCorpus(ctx)
	if err != nil {
		return err
	}
	verified := len(s.rebuilds) > 0 // by the row before
	ours, err := s.rebuildRates(ctx, b.Repeats)
	if err != nil {
		return err
	}
	share := c.documents[:int(b.Fraction*float64(len(c.documents)))]
	stages, err := splitIntoStages(share)
	if err != nil {
		return err
	}
	var staged series
	err = s.paused(ctx, func() (err error) {
		whole := c.index
		defer func(loaded bool) { c.index, c.loaded = whole, loaded }(c.loaded)
		c.index = "staged-" + s.name
		warmUp, err := splitIntoStages(share[:len(share)/3]) // nothing has used the engine's update path yet
		if err != nil {
			return err
		}
		if _, err := c.timeLoad(ctx, c.connections, warmUp...); err != nil {
			return err
		}
		if staged, err = repeat(b.Repeats, func() (float64, error) { return c.timeLoad(ctx, c.connections, stages...) }); err != nil {
			return err
		}
		return s.engine.DeleteIndex(ctx, c.index)
	})
	if err != nil {
		return err
	}
	line := result{
		Measure: "Rebuild against 7 staged updates", Unit: "documents/s", Ours: ours, Baseline: staged.rates(len(share)), Goal: ratioAtLeast(4),
		Note: fmt.Sprintf("the stages wrote %d documents", len(share)),
	}
	if verified {
		b.report.add(line)
		return nil
	}
	return b.conclude(ctx, line)
}
