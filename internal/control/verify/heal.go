package verify

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/sql"
)

// Healer repairs in the background what nobody reported.
type Healer struct {
	*Verifier
	Troubles *retry.Troubles
	Rate     int           // documents a second
	Rest     time.Duration // between passes
}

// Run makes pass after pass until ctx ends. A pass resumes where any instance left it.
func (h *Healer) Run(ctx context.Context) error {
	for {
		if err := h.Troubles.Until(ctx, "healing", func() error { return h.pass(ctx) }); err != nil {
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
	state, err := h.DB.Healing(ctx)
	if err != nil {
		return err
	}
	if state.Kind == "" {
		state = sql.Healing{Kind: event.Kinds[0], After: math.MinInt64}
	}
	p := &pass{Verifier: h.Verifier, Options: Options{Repair: true}, Summary: Summary{Checked: state.Checked}}
	p.afterPage = func(kind event.Kind, after int64, documents int) error {
		// Suspects are settled before the place is saved, so that none is lost to a restart.
		if err := h.heal(ctx, p); err != nil {
			return err
		}
		if err := h.DB.AdvanceHealing(ctx, kind, after, p.Checked); err != nil {
			return err
		}
		if err := retry.Sleep(ctx, time.Duration(documents)*time.Second/time.Duration(h.Rate)); err != nil {
			return err
		}
		return h.awaitCalm(ctx)
	}

	err = p.resume(ctx, state.Kind, state.After)
	if errors.Is(err, ErrMassLoss) {
		return h.DB.RaiseNotice(ctx, sql.NoticeHealing, "", "healing has stopped: "+err.Error())
	}
	if err != nil {
		return err
	}
	if err := h.DB.KeepNotices(ctx, sql.NoticeHealing, nil); err != nil {
		return err
	}
	return h.DB.FinishHealing(ctx)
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
	return h.DB.CountHealed(ctx, len(healed))
}

// awaitCalm waits out a pause, and leaves the engine to any run.
func (h *Healer) awaitCalm(ctx context.Context) error {
	return retry.Poll(ctx, time.Second, func() (bool, error) {
		installation, err := h.DB.Installation(ctx, h.Env)
		if err != nil {
			return false, err
		}
		runs, err := h.DB.UnfinishedRuns(ctx)
		return !installation.Paused() && len(runs) == 0, err
	})
}
