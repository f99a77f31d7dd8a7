// Package brake keeps a bad load, or a half-reloaded database, out of search. An entry is harmed if a write deletes it, hides it
// or takes away its price. When a batch has such writes, the brake "weighs" the store: it measures the fraction of all entries
// that would be harmed, and holds the store if that fraction is too high.
//
//	appearance.go  what counts as harm to an entry
//	entries.go     reads entries from an index or from the database
//	weigh.go       finds how much of a whole store would be harmed
//	brake.go       holds a store that would be harmed too much
//	harms.go       finds the harmful writes of a batch
//	screen.go      decides which writes of a batch pass
//	admit.go       lets batches share a recent measurement
//	review.go      releases a store that has been corrected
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

// Brake holds and releases stores. It is safe for concurrent use.
type Brake struct {
	// Share is the fraction of a store's entries that may be harmed without --force. 0 turns the brake off.
	Share   float64
	DB      *sql.DB
	Engine  *search.Client
	Builder *index.Builder

	sizes     sync.Map // for each alias, an entryCount: how many entries its index had when last counted
	weighings sync.Map // for each store, a *weighing: the latest measurement of the harm to the store
	reviews   sync.Map // for each store, a lastReview: when Review last measured the store, and how long that took
}

// IsHeld reports whether err says that the brake holds a store.
func IsHeld(err error) bool { return errors.As(err, new(state.Harm)) }

// Check measures what fraction of a store's entries would be harmed by updating the serving index from the database.
// If the fraction is too high, Check holds the store and returns a state.Harm as its error.
func (b *Brake) Check(ctx context.Context, serving state.Target) error {
	return b.check(ctx, serving, b.inDatabase(serving))
}

// CheckSwap is like Check, but measures the harm of replacing the serving index with a run's incoming index.
func (b *Brake) CheckSwap(ctx context.Context, serving, incoming state.Target) error {
	return b.check(ctx, serving, b.inIndex(incoming))
}

func (b *Brake) check(ctx context.Context, serving state.Target, after entryReader) error {
	if b.Share == 0 || !isWeighed(serving) {
		return nil
	}
	entries, err := b.countEntries(ctx, serving)
	if err == nil {
		_, err = b.weighAndHold(ctx, serving, entries, after)
	}
	return err
}

func (b *Brake) weighAndHold(ctx context.Context, serving state.Target, entries int64, after entryReader) (state.Harm, error) {
	harm, err := b.weigh(ctx, serving, entries, after)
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

// CheckAll calls Check for every serving index.
func (b *Brake) CheckAll(ctx context.Context) error {
	targets, err := state.Targets(ctx, b.DB)
	for _, t := range targets {
		if err == nil && t.State == state.Serving {
			err = b.Check(ctx, t)
		}
	}
	return err
}

// Accept clears the record of harmed entries for the stores whose indexes an operator has updated with --force.
// The next call of Review releases those stores.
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

// weighedIndex returns the store's serving product index, where the brake measures harm.
func weighedIndex(targets []state.Target, store int64) (state.Target, bool) {
	at := slices.IndexFunc(targets, func(t state.Target) bool { return t.State == state.Serving && t.Store == store && isWeighed(t) })
	if at < 0 {
		return state.Target{}, false
	}
	return targets[at], true
}
