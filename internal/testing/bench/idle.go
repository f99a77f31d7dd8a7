package main

import (
	"context"
	"time"

	"tidelta/internal/retry"
)

func (b *bench) idleCPU(ctx context.Context) error {
	s, err := b.indexed(ctx, plainShape(b.Entries))
	if err != nil {
		return err
	}
	// Run healing at its lowest rate, because a pass over this catalog takes minutes. Healing then mostly sleeps, as it does
	// between passes. The sweep runs as usual.
	if err := s.start("--heal-rate", "1"); err != nil {
		return err
	}
	if err := s.wait(ctx); err != nil {
		return err
	}
	if err := retry.Sleep(ctx, 5*time.Second); err != nil { // let the work of starting up finish
		return err
	}
	var used cpuSeconds
	percent, err := repeat(b.Repeats, func() (float64, error) {
		before := s.cpu()
		err := retry.Sleep(ctx, b.Window)
		used = s.cpu().since(before)
		return 100 * used.tidelta / b.Window.Seconds(), err
	})
	if err != nil {
		return err
	}
	if err := s.start(); err != nil {
		return err
	}
	if err := s.wait(ctx); err != nil {
		return err
	}
	return b.conclude(ctx, result{
		Measure: "Idle", Unit: "% of a core", Ours: percent, Goal: valueAtMost(2), Note: "last run: " + used.percentOf(b.Window.Seconds()),
	})
}
