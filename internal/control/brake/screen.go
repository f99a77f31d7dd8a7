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
	// Live changes pass at once while their harm is slight, though never fewer than leastLive things or more than
	// mostLive. Beyond that they are taken for a load that commits in small pieces.
	leastLive, mostLive = 5, 1000
	// The count of a store with over largeStore entries is reused for countKept.
	largeStore, countKept = 20_000, 5 * time.Minute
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
// Those are the ids whose writes do harm, and every id of the bulk lane while the store is held.
func (b *Brake) Screen(ctx context.Context, w Writes) (stopped []int64, err error) {
	guarded, ok := w.guarded()
	if b.Share == 0 || !ok {
		return nil, nil
	}
	var harmed []state.Harmed
	if w.Held && !w.Live {
		for _, thing := range w.Things {
			stopped = append(stopped, thing.ID)
		}
	} else if harmed, err = b.harmed(ctx, w); err != nil || len(harmed) == 0 {
		return nil, err
	}
	for _, thing := range harmed {
		stopped = append(stopped, thing.ID)
	}
	if guards, err := b.guards(ctx, guarded); !guards || err != nil {
		return nil, err
	}
	if len(harmed) > 0 {
		if err := state.NoteHarmed(ctx, b.DB, w.Target.AliasKey, harmed, w.Live); err != nil {
			return nil, err
		}
	}
	if w.Live {
		if slight, err := b.isLiveHarmSlight(ctx, w); slight || err != nil {
			return nil, err
		}
	}
	return stopped, state.Defer(ctx, b.DB, w.Target.AliasKey, stopped)
}

// guards reports whether the reported changes of a store are screened. One that a load has made small still is.
func (b *Brake) guards(ctx context.Context, guarded state.Target) (bool, error) {
	entries, err := b.countEntries(ctx, guarded)
	var harmed int64
	if err == nil && entries < smallestStore {
		harmed, err = state.CountHarmed(ctx, b.DB, guarded.AliasKey, state.HarmMemory, smallestStore)
	}
	if err != nil || entries+harmed < smallestStore {
		return false, err
	}
	forced, err := state.IsForced(ctx, b.DB, guarded.Store)
	return !forced, err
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
func (b *Brake) harmed(ctx context.Context, w Writes) (harmed []state.Harmed, err error) {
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
			harmed = append(harmed, state.Harmed{ID: thing.ID, Listing: before.source})
		}
	}
	return harmed, nil
}

// isLiveHarmSlight reports whether live changes, these among them, have lately harmed little of their index. What
// feeds were allowed to harm counts too, or a load that is part feed and part live would get the share twice.
func (b *Brake) isLiveHarmSlight(ctx context.Context, w Writes) (bool, error) {
	live, err := state.CountHarmedLive(ctx, b.DB, w.Target.AliasKey, slightWindow, mostLive+1)
	if err != nil || live <= leastLive || live > mostLive {
		return live <= leastLive, err
	}
	size, err := b.countThings(ctx, w)
	if err != nil || live > size/slightPart {
		return false, err
	}
	all, err := state.CountLetThrough(ctx, b.DB, w.Target.AliasKey, slightWindow, size/slightPart+1)
	return all <= size/slightPart, err
}

func (b *Brake) countThings(ctx context.Context, w Writes) (int64, error) {
	if index.Of(w.Target.Kind).Guarded {
		return b.countEntries(ctx, w.Target)
	}
	documents, err := b.Engine.Count(ctx, w.Target.Name)
	return documents / int64(len(w.Things[0].Documents)), err
}

// counted is the number of displayable entries that an index had at some time.
type counted struct {
	name    string
	entries int64
	at      time.Time
}

// countEntries counts an index's displayable entries. A large count is slow and need not be exact, so it is reused.
func (b *Brake) countEntries(ctx context.Context, t state.Target) (int64, error) {
	if last, ok := b.sizes.Load(t.AliasKey); ok {
		if last := last.(counted); last.name == t.Name && last.entries > largeStore && time.Since(last.at) < countKept {
			return last.entries, nil
		}
	}
	entries, err := b.Engine.CountShownEntries(ctx, t.Name)
	if err == nil {
		b.sizes.Store(t.AliasKey, counted{t.Name, entries, time.Now()})
	}
	return entries, err
}
