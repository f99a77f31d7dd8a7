// Package brake keeps a bad load, or a database in the middle of a reload, out of search.
//
//	listing.go  what counts as harm to an entry
//	screen.go   defers the writes of a batch that do harm
//	weigh.go    finds how much of a whole store would be harmed
//	brake.go    holds a store that would be harmed too much, for deferred writes, runs and repairs alike
//	release.go  decides when deferred writes go on
package brake

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

// ReviewInterval is how often the leader calls Review.
const ReviewInterval = 2 * time.Second

// Brake is safe for concurrent use.
type Brake struct {
	// Share is how much of a store may be harmed unasked. At 0 the brake is off.
	Share float64
	// Pause is how long a load that does more than slight harm must have stopped before it counts as ended.
	Pause   time.Duration
	DB      *sql.DB
	Engine  *search.Client
	Builder *index.Builder

	sizes       sync.Map // by alias, how it was last counted
	nextReviews sync.Map // by held store, the time.Time before which it is weighed again only if `wait` asks
}

// IsHeld reports whether the brake has refused something.
func IsHeld(err error) bool { return errors.As(err, new(state.Harm)) }

// Check holds a store, and returns why, if the database would do too much harm to its serving index.
// An index of a type that is not guarded always passes.
func (b *Brake) Check(ctx context.Context, serving state.Target) error {
	return b.check(ctx, serving, b.inDatabase(serving))
}

// CheckSwap is Check for what an incoming index holds.
func (b *Brake) CheckSwap(ctx context.Context, serving, incoming state.Target) error {
	return b.check(ctx, serving, b.inIndex(incoming))
}

func (b *Brake) check(ctx context.Context, serving state.Target, after listings) error {
	if b.Share == 0 || !index.Of(serving.Kind).Guarded {
		return nil
	}
	forced, err := state.IsForced(ctx, b.DB, serving.Store)
	if err != nil {
		return err
	}
	if forced {
		return state.ForgetHarmed(ctx, b.DB, serving.Store)
	}
	harm, err := b.weigh(ctx, serving, after)
	if err != nil || !isTooMuch(harm, b.Share) {
		return err
	}
	if err := state.Hold(ctx, b.DB, harm); err != nil {
		return err
	}
	return harm
}

// CheckStores is Check for the serving indexes of some stores, or of all if none is named.
func (b *Brake) CheckStores(ctx context.Context, stores ...int64) error {
	targets, err := state.Targets(ctx, b.DB)
	for _, t := range targets {
		if err == nil && t.State == state.Serving && (stores == nil || slices.Contains(stores, t.Store)) {
			err = b.Check(ctx, t)
		}
	}
	return err
}

// Review holds or releases each store for which something was stopped. If `wait` has asked, it weighs them all now.
func (b *Brake) Review(ctx context.Context, asked bool) error {
	brakes, err := state.Brakes(ctx, b.DB)
	if err != nil {
		return err
	}
	for _, brake := range brakes {
		if until, ok := b.nextReviews.Load(brake.Store); ok && !asked && time.Now().Before(until.(time.Time)) {
			continue
		}
		began := time.Now()
		err := b.CheckStores(ctx, brake.Store)
		if IsHeld(err) {
			b.nextReviews.Store(brake.Store, time.Now().Add(min(10*time.Since(began), time.Minute)))
			continue
		}
		if err == nil {
			err = b.release(ctx, brake)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
