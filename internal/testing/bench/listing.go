package main

import (
	"context"
	"errors"

	"github.com/goccy/go-json"
)

// withoutListing returns bulk requests that index the documents. It strips the fields that only the Query API reads.
func withoutListing(documents []document) (bodies requests, err error) {
	for _, d := range documents {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(d.Source, &fields); err != nil {
			return bodies, err
		}
		delete(fields, "listing")
		delete(fields, "attribute_details")
		source, err := json.Marshal(fields)
		if err != nil {
			return bodies, err
		}
		bodies.add("index", d.ID, source)
	}
	return bodies, nil
}

// listingCost measures the engine time that a rebuild spends on the Query API's fields. With --older, it calls againstOlder.
func (b *bench) listingCost(ctx context.Context) error {
	if b.Older != "" {
		return b.againstOlder(ctx)
	}
	s, c, err := b.shopWithCorpus(ctx)
	if err != nil {
		return err
	}
	lesser, err := withoutListing(c.documents)
	if err != nil {
		return err
	}
	line := result{Measure: "A load with listings against one without", Unit: "s", Goal: ratioAtMost(1.25)}
	err = s.paused(ctx, func() (err error) {
		line.Ours, err = repeat(b.Repeats, func() (float64, error) {
			took, err := c.timeLoad(ctx, c.connections, lesser)
			if err != nil {
				return 0, err
			}
			line.Baseline = append(line.Baseline, took)
			return c.loadAll(ctx)
		})
		return err
	})
	if err != nil {
		return err
	}
	return b.conclude(ctx, line)
}

// againstOlder compares rebuild times with the binary given by --older. The two take turns, each on its own copy of a shop.
func (b *bench) againstOlder(ctx context.Context) (err error) {
	s, err := b.indexed(ctx, usualShape(b.Entries))
	if err != nil {
		return err
	}
	older, err := b.newShop(ctx, s.shape)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, older.close()) }()
	older.binary = b.Older
	if err := s.paused(ctx, func() error { return older.buildFirst(ctx) }); err != nil {
		return err
	}
	rebuildTime := func(s *shop) contender {
		return contender{s, func() (float64, error) {
			err := s.rebuild(ctx)
			return s.rebuilds[len(s.rebuilds)-1].seconds, err
		}}
	}
	theirs, ours, err := takeTurns(ctx, b.Repeats, rebuildTime(older), rebuildTime(s))
	if err != nil {
		return err
	}
	return b.conclude(ctx, result{Measure: "A rebuild against an older binary's", Unit: "s", Ours: ours, Baseline: theirs, Goal: ratioAtMost(1.25)})
}
