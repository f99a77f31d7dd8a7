package brake

import (
	"context"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

const (
	// smallestStore is the fewest displayable entries with which a store's reported changes are screened.
	smallestStore = 100
	// Live changes may harm a twentieth of an index, within these bounds, before they must pause for burstPause.
	// More than that is a load that commits in small pieces.
	leastBurst, mostBurst, burstPause = 5, 1000, 10 * time.Second
)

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
	// Held is set if the store is held, and Serving has all the serving indexes. Both are as of the batch's snapshot.
	Held    bool
	Serving map[state.AliasKey]state.Target
}

// Screen returns the ids that must not be written yet, and keeps them until Review has weighed the store.
// Those are the ones that do harm, and all that is not live while the store is held.
func (b *Brake) Screen(ctx context.Context, w Writes) (stopped []int64, err error) {
	guarded, ok := w.guarded()
	if b.Share == 0 || !ok {
		return nil, nil
	}
	if w.Held && !w.Live {
		for _, thing := range w.Things {
			stopped = append(stopped, thing.ID)
		}
	} else if stopped, err = b.harmed(ctx, w); err != nil || len(stopped) == 0 {
		return nil, err
	}
	entries, err := b.countEntries(ctx, guarded)
	if err != nil || entries < smallestStore {
		return nil, err
	}
	if forced, err := state.IsForced(ctx, b.DB, w.Target.Store); forced || err != nil {
		return nil, err
	}
	if w.Live {
		if small, err := b.isSmall(ctx, w, len(stopped), entries); small || err != nil {
			return nil, err
		}
	}
	return stopped, state.Defer(ctx, b.DB, w.Target.AliasKey, stopped)
}

// guarded returns the index by which the store is judged.
func (w Writes) guarded() (state.Target, bool) {
	for _, t := range index.Types {
		if serving, ok := w.Serving[state.AliasKey{Kind: t.Kind, Store: w.Target.Store}]; ok && t.Guarded {
			return serving, true
		}
	}
	return state.Target{}, false
}

// harmed asks the engine only about the things whose new documents look bad. A thing of a type that is not
// guarded is harmed if it vanishes, since a reload takes the categories away along with the entries.
func (b *Brake) harmed(ctx context.Context, w Writes) (ids []int64, err error) {
	isGuarded := index.Of(w.Target.Kind).Guarded
	var suspects []Thing
	var afters []listing
	var documentIDs []string
	for _, thing := range w.Things {
		if !isGuarded && slices.ContainsFunc(thing.Documents, func(d index.Document) bool { return d.Body != nil }) {
			continue
		}
		var after listing
		for _, d := range thing.Documents {
			after.addBuilt(d)
		}
		if after.mayBeHarmed() {
			suspects, afters = append(suspects, thing), append(afters, after)
			for _, d := range thing.Documents {
				documentIDs = append(documentIDs, d.ID)
			}
		}
	}
	stored, err := b.Engine.Get(ctx, w.Target.Name, documentIDs, listedFields...)
	if err != nil {
		return nil, err
	}
	for i, thing := range suspects {
		var before listing
		for _, document := range stored[:len(thing.Documents)] {
			before.add(document.Source)
		}
		stored = stored[len(thing.Documents):]
		if d, _, _ := compare(before, afters[i]); d != unharmed || !isGuarded && before.exists {
			ids = append(ids, thing.ID)
		}
	}
	return ids, nil
}

// isSmall counts live changes towards their burst, and reports whether that is still a small one.
func (b *Brake) isSmall(ctx context.Context, w Writes, harmed int, entries int64) (bool, error) {
	size := entries
	if !index.Of(w.Target.Kind).Guarded {
		documents, err := b.Engine.Count(ctx, w.Target.Name)
		if err != nil {
			return false, err
		}
		size = documents / int64(len(w.Things[0].Documents))
	}
	burst, err := state.AddToBurst(ctx, b.DB, w.Target.AliasKey, harmed, burstPause)
	return burst <= min(max(size/20, leastBurst), mostBurst), err
}

// counted is the number of displayable entries that an index had at some time.
type counted struct {
	name    string
	entries int64
	at      time.Time
}

// countEntries remembers only a count that takes long, and that is too large for a change in it to matter.
func (b *Brake) countEntries(ctx context.Context, t state.Target) (int64, error) {
	if last, ok := b.sizes.Load(t.AliasKey); ok {
		if last := last.(counted); last.name == t.Name && last.entries > 20*mostBurst && time.Since(last.at) < 5*time.Minute {
			return last.entries, nil
		}
	}
	entries, err := b.Engine.CountShownEntries(ctx, t.Name)
	if err == nil {
		b.sizes.Store(t.AliasKey, counted{t.Name, entries, time.Now()})
	}
	return entries, err
}
