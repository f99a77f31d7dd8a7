// Package brake keeps a bad load, or a database in the middle of a reload, out of search. A store is either
// held or equal to the database: no write waits to see whether more harm will come.
//
//	listing.go  what counts as harm to an entry
//	side.go     reads entries as an index or the database has them
//	weigh.go    finds how much of a whole store would be harmed
//	brake.go    holds a store that would be harmed too much
//	harms.go    finds the writes of a batch that do harm
//	screen.go   decides which writes of a batch pass
//	admit.go    lets one weighing serve several batches
//	review.go   releases a store that has been mended
package brake

import (
	"context"
	"errors"
	"slices"
	"sync"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Brake is safe for concurrent use.
type Brake struct {
	// Share is how much of a store may be harmed unasked. At 0 the brake is off.
	Share   float64
	DB      *sql.DB
	Engine  *search.Client
	Builder *index.Builder

	sizes     sync.Map // by alias, how it was last counted
	weighings sync.Map // by store, the *weighing that batches last asked for
	reviews   sync.Map // by store, its lastReview
}

// IsHeld reports whether the brake has refused something.
func IsHeld(err error) bool { return errors.As(err, new(state.Harm)) }

// Check holds a store, and returns why, if the database would do too much harm to its serving index.
// An index of a type that is not weighed always passes.
func (b *Brake) Check(ctx context.Context, serving state.Target) error {
	_, err := b.check(ctx, serving, b.database(serving))
	return err
}

// CheckSwap is Check for what an incoming index holds.
func (b *Brake) CheckSwap(ctx context.Context, serving, incoming state.Target) error {
	_, err := b.check(ctx, serving, b.index(incoming))
	return err
}

func (b *Brake) check(ctx context.Context, serving state.Target, after side) (state.Harm, error) {
	if b.Share == 0 || !isWeighed(serving) {
		return state.Harm{}, nil
	}
	harm, err := b.weigh(ctx, serving, after)
	if err != nil {
		return harm, err
	}
	if err := state.SetHarmedShare(ctx, b.DB, serving.Store, harm.Share()); err != nil || !isTooMuch(harm, b.Share) {
		return harm, err
	}
	if err := state.HoldStore(ctx, b.DB, harm); err != nil {
		return harm, err
	}
	return harm, harm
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

// Accept measures later harm from some indexes that a person has forced in. The next review then ends any hold on their stores.
func (b *Brake) Accept(ctx context.Context, forced []state.Target) error {
	for _, t := range forced {
		if isWeighed(t) {
			if err := state.ForgetHarmed(ctx, b.DB, t.Store); err != nil {
				return err
			}
		}
	}
	return nil
}

func isWeighed(t state.Target) bool { return index.Of(t.Kind).Braking == index.Weighed }

// weighedIndex returns the serving index by which a store is weighed.
func weighedIndex(targets []state.Target, store int64) (state.Target, bool) {
	at := slices.IndexFunc(targets, func(t state.Target) bool { return t.State == state.Serving && t.Store == store && isWeighed(t) })
	if at < 0 {
		return state.Target{}, false
	}
	return targets[at], true
}
