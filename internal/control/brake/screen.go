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
	// smallestStore is the fewest displayable entries with which a store's reported changes are screened.
	smallestStore = 100
	// In a held store, live takedowns pass until they have harmed one in takedownPart of its entries or categories.
	// More than that is the bad load itself, committing in small parts.
	takedownPart = 20
	// leastTakedowns always pass, since a twentieth of a store's categories may be none.
	leastTakedowns = 5
)

// ErrReleased means that a store's hold ended after a batch had read it, so the batch must read again.
var ErrReleased = errors.New("the brake has let go of the store")

// Thing is all the documents of one id in one store.
type Thing struct {
	ID        int64
	Documents []index.Document
}

// Writes are what a batch is about to change in one serving index.
type Writes struct {
	Target state.Target
	Things []Thing
	Live   bool
	// Read is when the batch first read the database. Holds and Serving are as of its latest snapshot.
	Read    time.Time
	Holds   []state.Hold
	Serving []state.Target
}

// Screen returns the ids that must not be written because their store is held, and keeps them for its release.
// If the writes do harm, it first finds out whether the store must be held.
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
	if guards, err := b.guards(ctx, weighed); !guards || err != nil {
		return nil, err
	}
	few, err := b.areFewTakedowns(ctx, w, weighed, harms)
	switch {
	case err != nil:
	case few:
		err = state.AskForWeighing(ctx, b.DB, weighed.Store)
	default:
		err = b.admit(ctx, weighed, w.Read, int64(len(harms)))
	}
	if IsHeld(err) {
		return b.screenNewlyHeld(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	return nil, b.noteHarms(ctx, w.Target, harms)
}

// guards reports whether the reported changes of a store are screened. One that a load has made small still is.
func (b *Brake) guards(ctx context.Context, weighed state.Target) (bool, error) {
	entries, err := b.countEntries(ctx, weighed)
	if err != nil || entries >= smallestStore {
		return err == nil, err
	}
	harmed, err := state.CountHarmed(ctx, b.DB, weighed.AliasKey, time.Time{}, smallestStore)
	return entries+harmed >= smallestStore, err
}

// areFewTakedowns reports whether harms are live takedowns, and few even with the other harm since the last review. A
// held store would let those pass too, so they need not wait while each of many stores is weighed.
func (b *Brake) areFewTakedowns(ctx context.Context, w Writes, weighed state.Target, harms []harm) (bool, error) {
	if _, rest := takedownsAmong(harms); !w.Live || len(rest) > 0 || !isWeighed(w.Target) {
		return false, nil
	}
	entries, err := b.countEntries(ctx, weighed)
	if err != nil {
		return false, err
	}
	room := entries/unweighedPart - int64(len(harms))
	if room < 0 {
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

// screenHeld withholds all of the bulk lane, since the harmless part of a bad load is not to be trusted either.
func (b *Brake) screenHeld(ctx context.Context, w Writes, hold state.Hold) (withheld []int64, err error) {
	if w.Live {
		withheld, err = b.screenLive(ctx, w, hold)
	} else {
		for _, thing := range w.Things {
			withheld = append(withheld, thing.ID)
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

// screenLive lets a held store's harmless changes pass, and its takedowns while there is room for them.
func (b *Brake) screenLive(ctx context.Context, w Writes, hold state.Hold) (withheld []int64, err error) {
	harms, doubles, err := b.findHarms(ctx, w, true)
	if err != nil {
		return nil, err
	}
	// An entry that has come back under a new id waits under both, so that it is shown neither twice nor not at all.
	rekeyed, harms, err := b.rekeyedAmong(ctx, w.Target, harms)
	if err != nil {
		return nil, err
	}
	takedowns, lostPrices := takedownsAmong(harms)
	var room int64
	if len(takedowns) > 0 {
		if room, err = b.roomForTakedowns(ctx, w, hold); err != nil {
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
	things := hold.Harm.Entries
	if !isWeighed(w.Target) {
		documents, err := b.Engine.Count(ctx, w.Target.Name)
		if err != nil {
			return 0, err
		}
		things = documents / int64(len(w.Things[0].Documents))
	}
	allowed := max(things/takedownPart, leastTakedowns)
	used, err := state.CountHarmed(ctx, b.DB, w.Target.AliasKey, hold.Since, allowed)
	return allowed - used, err
}

func (b *Brake) noteHarms(ctx context.Context, serving state.Target, harms []harm) error {
	harmed := make([]state.Harmed, len(harms))
	for i, h := range harms {
		harmed[i] = state.Harmed{ID: h.before.id, Listing: h.before.source, Whole: !h.before.mayBeHarmed()}
	}
	return state.NoteHarmed(ctx, b.DB, serving.AliasKey, harmed)
}
