package brake

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"tidelta/sql/state"
)

const (
	// ReviewInterval is how often the leader calls Review.
	ReviewInterval = 2 * time.Second
	// A held store is weighed again after this many times as long as its weighing took, so its release comes soon.
	heldRestFactor = 10
	// A store that is not held is weighed again only to keep its harmed share current, which is in no hurry.
	unheldRestFactor = 100
	// longestRest is the most that a mended store waits for its release.
	longestRest = time.Minute
)

// lastReview is when a store's last review ended, and how long it took.
type lastReview struct {
	ended time.Time
	took  time.Duration
}

// Review weighs again each store that is held or harmed, and releases those that are within the limit. If `wait`
// has asked, the held ones do not rest.
func (b *Brake) Review(ctx context.Context, asked bool) error {
	holds, err := state.Holds(ctx, b.DB)
	if err != nil {
		return err
	}
	for _, hold := range holds {
		if asked || b.hasRested(hold.Store, heldRestFactor) {
			if err := b.review(ctx, hold.Store, true); err != nil {
				return err
			}
		}
	}
	shares, err := state.HarmedShares(ctx, b.DB)
	for _, harmed := range shares {
		if err == nil && state.HoldOf(holds, harmed.Store) == nil && b.hasRested(harmed.Store, unheldRestFactor) {
			err = b.review(ctx, harmed.Store, false)
		}
	}
	return err
}

func (b *Brake) hasRested(store int64, factor time.Duration) bool {
	stored, _ := b.reviews.Load(store)
	last, _ := stored.(lastReview)
	return time.Since(last.ended) > min(factor*last.took, longestRest)
}

func (b *Brake) review(ctx context.Context, store int64, held bool) error {
	targets, err := state.Targets(ctx, b.DB)
	if err != nil {
		return err
	}
	serving, ok := weighedIndex(targets, store)
	if !ok || b.Share == 0 {
		return errors.Join(state.SetHarmedShare(ctx, b.DB, store, 0), state.Release(ctx, b.DB, store))
	}
	began := time.Now()
	err = b.Check(ctx, serving)
	b.reviews.Store(store, lastReview{time.Now(), time.Since(began)})
	if IsHeld(err) {
		return nil
	}
	if err != nil || !held {
		return err
	}
	slog.Info("the brake lets go", "store", store)
	return state.Release(ctx, b.DB, store)
}
