package brake

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"tidelta/internal/background"
	"tidelta/sql/state"
)

const (
	// ReviewInterval is how often the leader calls Review.
	ReviewInterval = 2 * time.Second
	// longestRest caps the pause between reviews, so a corrected store is released within about this time.
	longestRest = time.Minute
)

var (
	// heldRest is the pause between reviews of a held store. It is short, so that a corrected store is soon released.
	heldRest = background.Rest{Factor: 10, Most: longestRest}
	// harmedRest is the pause between reviews of a store that has some harmed entries, but too few to be held.
	// It is longer than heldRest, since no writes are waiting.
	harmedRest = background.Rest{Factor: 100, Most: longestRest}
)

type lastReview struct {
	ended time.Time
	took  time.Duration
}

// Review measures again what fraction of a store's entries would be deleted, hidden or left without a price. It covers the stores
// that are held or last had such entries, and releases a held store if the fraction is within the limit.
// `asked` means that the `wait` command is waiting, so held stores are measured without the usual pause.
func (b *Brake) Review(ctx context.Context, asked bool) error {
	holds, err := state.Holds(ctx, b.DB)
	if err != nil {
		return err
	}
	for _, hold := range holds {
		if asked || b.hasRested(hold.Store, heldRest) {
			if err := b.reviewStore(ctx, hold.Store, true); err != nil {
				return err
			}
		}
	}
	shares, err := state.HarmedShares(ctx, b.DB)
	for _, harmed := range shares {
		if err == nil && state.HoldOf(holds, harmed.Store) == nil && b.hasRested(harmed.Store, harmedRest) {
			err = b.reviewStore(ctx, harmed.Store, false)
		}
	}
	return err
}

func (b *Brake) hasRested(store int64, rest background.Rest) bool {
	stored, _ := b.reviews.Load(store)
	last, _ := stored.(lastReview)
	return time.Since(last.ended) > rest.After(last.took)
}

func (b *Brake) reviewStore(ctx context.Context, store int64, held bool) error {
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
