package main

import (
	"context"
	"fmt"
)

// Compare the first builds of a small and a large catalog. Each is timed from the start of a new `tidelta run` to the swap.
func (b *bench) scale(ctx context.Context) error {
	if _, err := b.indexed(ctx, plainShape(b.Entries)); err != nil { // this build only warms up the servers' JVMs
		return err
	}
	// Time a tiny catalog to find the fixed cost of a build, and subtract that cost. Otherwise it would inflate the small
	// catalog's time per document, and so hide a slowdown in the large catalog.
	tiny, err := b.indexed(ctx, plainShape(b.Entries/100))
	if err != nil {
		return err
	}
	fixed := tiny.firstBuild
	var microseconds, megabytes [2]series
	var note string
	for size, runs := range []struct{ entries, times int }{{b.Entries, b.Repeats}, {b.LargeEntries, b.LongRepeats}} {
		for range runs.times {
			if err := b.closeShop(); err != nil {
				return err
			}
			s, err := b.indexed(ctx, plainShape(runs.entries))
			if err != nil {
				return err
			}
			peak, err := s.peakMegabytes()
			if err != nil {
				return err
			}
			microseconds[size] = append(microseconds[size], 1e6*(s.firstBuild.seconds-fixed.seconds)/float64(s.firstBuild.documents-fixed.documents))
			megabytes[size] = append(megabytes[size], peak)
			note = s.firstBuild.cpu.perDocument(s.firstBuild.documents)
		}
		memory := result{Measure: fmt.Sprintf("Peak memory, %d entries", runs.entries), Unit: "MB", Ours: megabytes[size], Goal: valueAtMost(128), Note: note}
		if err := b.conclude(ctx, memory); err != nil {
			return err
		}
	}
	b.report.add(result{
		Measure: fmt.Sprintf("Build of %d entries against %d", b.LargeEntries, b.Entries), Unit: "µs/document",
		Ours: microseconds[1], Baseline: microseconds[0], Goal: ratioAtMost(1.25),
	})
	return nil
}
