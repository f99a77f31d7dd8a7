package brake

import (
	"context"
	"errors"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

const (
	// The brake ignores a store with fewer than smallestStore displayable entries, since ordinary edits would trip it there.
	smallestStore = 100
	// While a store is held, live-lane changes may still delete or hide up to 1/takedownPart of its entries or
	// categories. Anything beyond that probably comes from the bad load, committed in small transactions.
	takedownPart = 20
	// A held store always allows leastTakedowns deletes or hides, since 1/takedownPart of a few categories would be zero.
	leastTakedowns = 5
)

// ErrReleased means that a store was released after a batch saw it as held. The batch must read the database again.
var ErrReleased = errors.New("the brake has let go of the store")

// DocumentSet is all the documents of one entry or category in one store.
type DocumentSet struct {
	ID        int64
	Documents []index.Document
}

// Writes are what a batch is about to change in one serving index.
type Writes struct {
	Target state.Target
	Sets   []DocumentSet
	Live   bool
	// Read is when the batch first read the database.
	Read    time.Time
	Holds   []state.Hold
	Serving []state.Target
}

// Screen checks a batch's writes before they are sent, and holds the store if too many entries would be harmed: deleted, hidden
// or left without a price. It returns the ids that must not be written, and saves them to be indexed when the store is released.
func (b *Brake) Screen(ctx context.Context, w Writes) (withheld []int64, err error) {
	weighed, ok := weighedIndex(w.Serving, w.Target.Store)
	if b.Share == 0 || !ok || index.Of(w.Target.Kind).Braking == index.Unbraked {
		return nil, nil
	}
	if hold := state.HoldOf(w.Holds, w.Target.Store); hold != nil {
		return b.screenHeld(ctx, w, *hold)
	}
	harms, _, err := b.findHarms(ctx, w, false)
	if err != nil || len(harms) == 0 {
		return nil, err
	}
	entries, err := b.countEntries(ctx, weighed)
	if err != nil {
		return nil, err
	}
	if entries < smallestStore {
		// Add the recently harmed entries to the store's size. Otherwise a bad load could shrink the store until the brake ignores it.
		harmed, err := state.CountHarmed(ctx, b.DB, weighed.AliasKey, time.Time{}, smallestStore)
		if err != nil || entries+harmed < smallestStore {
			return nil, err
		}
	}
	few, err := b.areFewTakedowns(ctx, w, entries, harms)
	switch {
	case err != nil:
	case few:
		err = state.AskForWeighing(ctx, b.DB, weighed.Store)
	default:
		err = b.admit(ctx, weighed, entries, w.Read, int64(len(harms)))
	}
	if IsHeld(err) {
		return b.screenNewlyHeld(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	return nil, b.noteHarms(ctx, w.Target, harms)
}

// areFewTakedowns reports whether a live-lane batch's only harm is a few deletes or hides. Entries harmed in the last minute
// count toward that limit. Such writes would pass even in a held store, so they need not wait for the brake to measure the
// harm to the whole store.
func (b *Brake) areFewTakedowns(ctx context.Context, w Writes, entries int64, harms []harm) (bool, error) {
	_, lostPrices := splitTakedowns(harms)
	room := entries/unweighedPart - int64(len(harms))
	if !w.Live || !isWeighed(w.Target) || len(lostPrices) > 0 || room < 0 {
		return false, nil
	}
	lately, err := state.CountHarmed(ctx, b.DB, w.Target.AliasKey, time.Now().Add(-longestRest), room+1)
	return lately <= room, err
}

func (b *Brake) screenNewlyHeld(ctx context.Context, w Writes) ([]int64, error) {
	holds, err := state.Holds(ctx, b.DB)
	if err != nil {
		return nil, err
	}
	hold := state.HoldOf(holds, w.Target.Store)
	if hold == nil {
		return nil, ErrReleased
	}
	return b.screenHeld(ctx, w, *hold)
}

// screenHeld withholds every bulk-lane write, since even the parts of a bad load that look harmless cannot be trusted.
func (b *Brake) screenHeld(ctx context.Context, w Writes, hold state.Hold) (withheld []int64, err error) {
	if w.Live {
		withheld, err = b.screenLive(ctx, w, hold)
	} else {
		for _, set := range w.Sets {
			withheld = append(withheld, set.ID)
		}
	}
	if err != nil || len(withheld) == 0 {
		return nil, err
	}
	stillHeld, err := state.Withhold(ctx, b.DB, w.Target.AliasKey, withheld)
	if err == nil && !stillHeld {
		return nil, ErrReleased
	}
	return withheld, err
}

// screenLive picks the live-lane writes to withhold from a held store. Harmless writes pass, as do a few deletes and hides.
func (b *Brake) screenLive(ctx context.Context, w Writes, hold state.Hold) (withheld []int64, err error) {
	harms, doubles, err := b.findHarms(ctx, w, true)
	if err != nil {
		return nil, err
	}
	// If an entry was reloaded under a new id, withhold both the old id's delete and the new id's write.
	// Search then shows the entry exactly once.
	rekeyed, harms, err := b.splitRekeyed(ctx, w.Target, harms)
	if err != nil {
		return nil, err
	}
	takedowns, lostPrices := splitTakedowns(harms)
	var room int64
	if len(takedowns) > 0 {
		room, err = b.roomForTakedowns(ctx, w, hold)
		if err != nil {
			return nil, err
		}
	}
	passing := takedowns[:min(room, int64(len(takedowns)))]
	for _, stopped := range slices.Concat(takedowns[len(passing):], lostPrices, rekeyed) {
		withheld = append(withheld, stopped.id)
	}
	return append(withheld, doubles...), b.noteHarms(ctx, w.Target, passing)
}

func (b *Brake) roomForTakedowns(ctx context.Context, w Writes, hold state.Hold) (int64, error) {
	total := hold.Harm.Entries
	if !isWeighed(w.Target) {
		documents, err := b.Engine.Count(ctx, w.Target.Name)
		if err != nil {
			return 0, err
		}
		total = documents / int64(len(w.Sets[0].Documents))
	}
	allowed := max(total/takedownPart, leastTakedowns)
	used, err := state.CountHarmed(ctx, b.DB, w.Target.AliasKey, hold.Since, allowed)
	return allowed - used, err
}

func (b *Brake) noteHarms(ctx context.Context, serving state.Target, harms []harm) error {
	harmed := make([]state.Harmed, len(harms))
	for i, h := range harms {
		harmed[i] = state.Harmed{ID: h.before.id, Before: h.before.source, Intact: !h.before.mayBeHarmed()}
	}
	return state.NoteHarmed(ctx, b.DB, serving.AliasKey, harmed)
}
