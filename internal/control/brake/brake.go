// Package brake keeps a bad load, or a database in the middle of a reload, out of search.
//
//	listing.go  what counts as harm to an entry
//	screen.go   defers the writes of a batch that do harm
//	weigh.go    finds how much of a whole store would be harmed
//	brake.go    holds or releases a store by that, for deferred writes, runs and repairs alike
package brake

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	// ReviewInterval is how often the leader calls Review.
	ReviewInterval = 2 * time.Second
	// A load that is still running may get worse, so its harm goes through only once no more has come for
	// quietFor. A trickle may never pause, so harm to a slight share of the store also does after UsualDelay.
	quietFor, UsualDelay, slightShare = 3 * time.Second, 5 * time.Minute, 0.05
)

// Brake is safe for concurrent use.
type Brake struct {
	// Share is how much of a store may be harmed unasked. At 0 the brake is off.
	Share   float64
	DB      *sql.DB
	Engine  *search.Client
	Builder *index.Builder

	sizes    sync.Map // by alias, how it was last counted
	restings sync.Map // by store, the time.Time until which it is not weighed again unasked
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
	if forced, err := state.IsForced(ctx, b.DB, serving.Store); forced || err != nil {
		return err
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
		if until, ok := b.restings.Load(brake.Store); ok && !asked && time.Now().Before(until.(time.Time)) {
			continue
		}
		began := time.Now()
		err := b.CheckStores(ctx, brake.Store)
		if IsHeld(err) {
			b.restings.Store(brake.Store, time.Now().Add(min(10*time.Since(began), time.Minute)))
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

// release follows a check that has passed. A `wait` does not hasten it, or one that came
// again and again, as from healing, would let a bad load through in parts.
func (b *Brake) release(ctx context.Context, brake state.Brake) error {
	if brake.Harm != nil {
		slog.Info("the brake lets go", "store", brake.Store)
		// Nothing is granted: these ids were too many, and the database may go bad again before they are written.
		return state.Release(ctx, b.DB, brake.Store, time.Time{})
	}
	if passes, err := mayPass(brake, func() (bool, error) { return b.isSlight(ctx, brake.Store) }); !passes || err != nil {
		return err
	}
	return state.Release(ctx, b.DB, brake.Store, brake.Now) // the check saw all that was deferred before it
}

func mayPass(brake state.Brake, isSlight func() (bool, error)) (bool, error) {
	switch {
	case brake.Now.Sub(brake.DeferredAt) > quietFor:
		return true, nil
	case brake.Now.Sub(brake.Since) > UsualDelay:
		return isSlight()
	}
	return false, nil
}

func (b *Brake) isSlight(ctx context.Context, store int64) (bool, error) {
	targets, err := state.Targets(ctx, b.DB)
	at := slices.IndexFunc(targets, func(t state.Target) bool {
		return t.State == state.Serving && t.Store == store && index.Of(t.Kind).Guarded
	})
	if at < 0 {
		return true, err
	}
	harm, err := b.weighSample(ctx, targets[at], b.inDatabase(targets[at]), firstSample)
	return !isTooMuch(harm, slightShare), err
}
