package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/retry"
)

// The rebuild method times `tidelta rebuild`, from the start of the command until the aliases are swapped.
func (s *shop) rebuild(ctx context.Context) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	phases := make(chan string, 1)
	go func() { phases <- s.watchPhases(watching) }()
	b, err := s.measureBuild(ctx, func() error { return s.rebuildUntimed(ctx) })
	stop()
	b.phases = <-phases
	log.Print(b.phases)
	s.rebuilds = append(s.rebuilds, b)
	return err
}

// watchPhases polls the phase of the running rebuild until ctx ends, and returns a text that says how long each phase lasted.
func (s *shop) watchPhases(ctx context.Context) string {
	var order, words []string
	spent := map[string]time.Duration{}
	for last := time.Now(); retry.Sleep(ctx, 100*time.Millisecond) == nil; last = time.Now() {
		var phase string
		if s.db.QueryRow(ctx, "SELECT phase FROM tidelta.run WHERE ended_at IS NULL").Scan(&phase) == nil {
			order = append(order, phase)
			spent[phase] += time.Since(last)
		}
	}
	for _, phase := range slices.Compact(order) {
		words = append(words, fmt.Sprintf("%s %.1f s", phase, spent[phase].Seconds()))
	}
	return strings.Join(words, ", ")
}

// rebuildRates returns the speed of each of the shop's rebuilds, in documents per second. It reuses the rebuilds that
// earlier measurements timed, and runs more if there are too few.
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
	corpora, err := s.readCorpora(ctx)
	if err != nil {
		return nil, nil, err
	}
	return s, corpora[0], nil
}

func (b *bench) rebuildAgainstCeiling(ctx context.Context) error {
	s, err := b.indexed(ctx, usualShape(b.Entries))
	if err != nil {
		return err
	}
	return b.againstCeiling(ctx, s, "Rebuild against the ceiling")
}

// againstCeiling compares a rebuild with the best possible speed: the search engine loading ready-made documents. The two are
// measured alternately, so that a drift in the machine's speed favours neither.
func (b *bench) againstCeiling(ctx context.Context, s *shop, measure string) error {
	corpora, err := s.readCorpora(ctx)
	if err != nil {
		return err
	}
	documents := 0
	for _, c := range corpora {
		documents += len(c.documents)
	}
	ceiling, err := repeat(b.Repeats, func() (float64, error) {
		if err := s.rebuild(ctx); err != nil {
			return 0, err
		}
		return s.timeCeiling(ctx)
	})
	if err != nil {
		return err
	}
	peak, err := s.peakMegabytes()
	if err != nil {
		return err
	}
	var ours series
	for _, built := range s.rebuilds {
		ours = append(ours, built.seconds)
	}
	middle := slices.SortedFunc(slices.Values(s.rebuilds), func(x, y build) int { return cmp.Compare(x.seconds, y.seconds) })[len(s.rebuilds)/2]
	return b.conclude(ctx, result{
		Measure: measure, Unit: "documents/s", Ours: ours.rates(documents), Baseline: ceiling.rates(documents), Goal: ratioAtLeast(0.78),
		Note: fmt.Sprintf("%d documents in all, %s; ceiling over %d connections; peak %.0f MB; %s; %s",
			documents, corpora[0], corpora[0].connections, peak, middle.phases, middle.cpu.perDocument(middle.documents)),
	})
}

// timeCeiling returns how many seconds the search engine takes to load ready-made documents for all indexes, without tidelta.
func (s *shop) timeCeiling(ctx context.Context) (total float64, err error) {
	err = s.paused(ctx, func() error {
		before := s.cpu()
		for _, c := range s.corpora {
			took, err := c.loadAll(ctx)
			if err != nil {
				return err
			}
			total += took
		}
		log.Printf("the ceiling took %.1f s; %s", total, s.cpu().since(before).perDocument(len(s.corpora[0].documents)))
		return nil
	})
	return total, err
}

// stageOf maps each field to the stage that writes it in the baseline. The baseline is an indexer that builds each document in
// seven partial updates. Unlisted fields are written in stage 0.
var stageOf = map[string]int{
	"category": 1, "category_ids": 1, "path": 1, "path_name": 1,
	"relationship": 2, "associations": 2,
	"attributes": 3, "attribute_text": 3,
	"prices":      4,
	"inventories": 5,
	"url":         6,
}

const stageCount = 7

// splitIntoStages splits each document into partial updates, and returns the bulk requests of each stage.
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
	verified := len(s.rebuilds) > 0 // if an earlier measurement ran rebuilds, it has already verified the indexes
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
		warmUp, err := splitIntoStages(share[:len(share)/3]) // warms up the search engine's JVM, which has run no updates yet
		if err != nil {
			return err
		}
		if _, err := c.timeLoad(ctx, c.connections, warmUp...); err != nil {
			return err
		}
		staged, err = repeat(b.Repeats, func() (float64, error) { return c.timeLoad(ctx, c.connections, stages...) })
		if err != nil {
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
