package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	contracts  = 5000
	queryToken = "bench"
	// These are the ids of two contracts in the generated catalog. The first contract's catalog filter lists every entry,
	// and the second contract's filter lists a scattered half of the entries.
	namesEveryEntry = 1
	namesHalf       = 6
)

type withToken struct{ http.RoundTripper }

func (t withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+queryToken)
	return t.RoundTripper.RoundTrip(r)
}

func (b *bench) contractPages(ctx context.Context) error {
	shape := plainShape(b.Entries)
	shape.Contracts = contracts
	s, err := b.indexed(ctx, shape)
	if err != nil {
		return err
	}
	f, err := s.startQuery(ctx, "--query-token", queryToken)
	if err != nil {
		return err
	}
	defer f.stop()
	f.http.Transport = withToken{f.http.Transport}

	calls := 0
	each, err := b.againstDefault(ctx, f, "A contract's category page", func() int { calls++; return 1 + calls*37%contracts })
	if err != nil {
		return err
	}
	largest, err := b.againstDefault(ctx, f, "The same, for the filter that names every entry", func() int { return namesEveryEntry })
	if err != nil {
		return err
	}
	scattered, err := b.againstDefault(ctx, f, "The same, for one that names a scattered half", func() int { return namesHalf })
	if err != nil {
		return err
	}
	scattered.Goal = goal{}
	each.Note = "each call has another contract, which must first be read"
	results := []result{each, largest, scattered}
	for name, process := range map[string]*shop{"run": s, "query": {running: f.process}} {
		peak, err := process.peakMegabytes()
		if err != nil {
			return err
		}
		results = append(results, result{Measure: "Peak memory of `tidelta " + name + "` with contracts", Unit: "MB", Ours: series{peak}, Goal: valueAtMost(256)})
	}
	return b.conclude(ctx, results...)
}

// againstDefault compares the mean response time of category pages under a buyer's contract and under the default contract. It
// alternates between the two kinds of request.
func (b *bench) againstDefault(ctx context.Context, f *storefront, name string, nextContract func() int) (result, error) {
	var ours, byDefault series
	for range 1 + b.Repeats { // the extra first run warms the engine, and is dropped
		var with, without, calls float64
		for end := time.Now().Add(b.Window); time.Now().Before(end); {
			for _, path := range categoryPages() {
				for total, parameter := range map[*float64]string{&with: fmt.Sprint("&contractId=", nextContract()), &without: ""} {
					took, err := seconds(func() error { return f.get(ctx, path+parameter) })
					if err != nil {
						return result{}, err
					}
					*total += took
				}
				calls++
			}
		}
		ours, byDefault = append(ours, 1000*with/calls), append(byDefault, 1000*without/calls)
	}
	return result{Measure: name, Unit: "ms", Ours: ours[1:], Baseline: byDefault[1:], Goal: ratioAtMost(1.5)}, nil
}
