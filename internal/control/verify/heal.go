package verify

import (
	"context"
	"log/slog"
	"math"
	"time"

	"tidelta/internal/control/brake"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/sql/state"
)

// shortestPage is enough ids to be worth a snapshot.
const shortestPage = 20

// Healer repairs in the background what nobody reported.
type Healer struct {
	*Verifier
	Retries *retry.Tracker
	Rate    int           // documents a second
	Rest    time.Duration // between passes
}

// Run makes pass after pass until ctx ends. A pass resumes where any instance left it.
func (h *Healer) Run(ctx context.Context) error {
	for {
		if err := h.Retries.Until(ctx, "healing", func() error { return h.pass(ctx) }); err != nil {
			return err
		}
		if err := retry.Sleep(ctx, h.Rest); err != nil {
			return err
		}
	}
}

func (h *Healer) pass(ctx context.Context) error {
	if err := h.awaitCalm(ctx); err != nil {
		return err
	}
	place, err := state.ReadHealing(ctx, h.DB)
	if err != nil {
		return err
	}
	if place.Kind == "" {
		place = state.Healing{Kind: index.Kinds()[0], After: math.MinInt64}
	}
	p := &pass{Verifier: h.Verifier, Options: Options{Repair: true}, Summary: Summary{Checked: place.Checked}}
	p.pageSize = min(max(h.Rate/10, shortestPage), pageSize) // a page slows the live changes beside it, so it is short
	p.afterPage = func(kind event.Kind, after int64, documents int) error {
		// Suspects are settled before the place is saved, so that none is lost to a restart.
		if err := h.heal(ctx, p); err != nil {
			return err
		}
		if err := state.AdvanceHealing(ctx, h.DB, kind, after, p.Checked); err != nil {
			return err
		}
		if err := retry.Sleep(ctx, time.Duration(documents)*time.Second/time.Duration(h.Rate)); err != nil {
			return err
		}
		return h.awaitCalm(ctx)
	}

	err = p.resume(ctx, place.Kind, place.After)
	if brake.IsHeld(err) {
		return nil // `status` says why, and the next pass tries again from here
	}
	if err != nil {
		return err
	}
	return state.FinishHealing(ctx, h.DB)
}

func (h *Healer) heal(ctx context.Context, p *pass) error {
	var healed []Finding
	p.Report = func(f Finding) {
		if f.Repaired {
			healed = append(healed, f)
		}
	}
	if err := p.judge(ctx); err != nil || len(healed) == 0 {
		return err
	}
	slog.Info("healed documents that no change had reported", "documents", len(healed), "first", healed[0].String())
	return state.CountHealed(ctx, h.DB, len(healed))
}

// awaitCalm waits out a pause, and leaves the engine to any run.
func (h *Healer) awaitCalm(ctx context.Context) error {
	return retry.Poll(ctx, time.Second, func() (bool, error) {
		installation, err := state.ReadInstallation(ctx, h.DB, h.Env)
		if err != nil {
			return false, err
		}
		runs, err := state.UnfinishedRuns(ctx, h.DB)
		return !installation.Paused() && len(runs) == 0, err
	})
}
