package verify

import (
	"context"
	"log/slog"
	"math"
	"time"

	"tidelta/internal/background"
	"tidelta/internal/control/brake"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/sql/state"
)

const (
	// Healing splits each second's ids into pagesPerSecond pages, since comparing a large page slows down live indexing.
	pagesPerSecond = 10
	// shortestPage is the minimum page size, in ids. Smaller pages would be wasteful, since each page opens a database snapshot.
	shortestPage = 20
	// While writes are paused or a run is unfinished, healing waits, and checks again every calmInterval.
	calmInterval = time.Second
)

// Healer is the background job that compares the indexes with the database, and repairs them.
type Healer struct {
	*Verifier
	Rate int           // the most documents to compare per second
	Rest time.Duration // the pause between two passes over all documents
}

// Job returns the healing job, which makes one pass over all documents each time it runs.
// An interrupted pass resumes where it stopped, even on another instance.
func (h *Healer) Job() background.Job {
	return background.Job{Name: "healing", Turn: h.pass, Rest: background.Every(h.Rest)}
}

func (h *Healer) pass(ctx context.Context) error {
	if err := h.awaitCalm(ctx); err != nil {
		return err
	}
	position, err := state.ReadHealing(ctx, h.DB)
	if err != nil {
		return err
	}
	if position.Kind == "" {
		position = state.Healing{Kind: index.Kinds()[0], After: math.MinInt64}
	}
	p := &pass{Verifier: h.Verifier, Options: Options{Repair: true}, Summary: Summary{Checked: position.Checked}}
	p.pageSize = min(max(h.Rate/pagesPerSecond, shortestPage), pageSize)
	p.afterPage = func(kind event.Kind, after int64, documents int) error {
		// Repair before saving the position, or a restart would skip the documents just found wrong.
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

	err = p.resume(ctx, position.Kind, position.After)
	if brake.IsHeld(err) {
		return nil // `status` shows the hold, and the next pass resumes from here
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

func (h *Healer) awaitCalm(ctx context.Context) error {
	return retry.Poll(ctx, calmInterval, func() (bool, error) {
		installation, err := state.ReadInstallation(ctx, h.DB, h.Env)
		if err != nil {
			return false, err
		}
		runs, err := state.UnfinishedRuns(ctx, h.DB)
		return !installation.Paused() && len(runs) == 0, err
	})
}
