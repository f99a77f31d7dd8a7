package brake

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"tidelta/sql/state"
)

const (
	// A sample of firstSample entries is cheap, and usually shows that the harm is well below the limit.
	firstSample = 200
	// A sample of fullSample entries gives the harmed fraction to within about one percentage point, however large the store is.
	fullSample = 5000
	// pageSize is how many entries are built in one database snapshot. It is small so that no snapshot stays open long.
	pageSize = 250
	// The brake's error shows examplesOfEach entries for each kind of damage. More would bury the advice that follows them.
	examplesOfEach = 2
	// Counting is slow in a store with more than largeStore entries, so its count is cached.
	largeStore = 20_000
	// countLifetime can be long, because a large store's count need not be exact.
	countLifetime = 5 * time.Minute
)

func isTooMuch(h state.Harm, share float64) bool {
	return float64(h.Harmed()) > share*float64(h.Entries)
}

// isWellWithin reports whether the sample's harmed fraction is at least four standard errors below the limit `share`.
func isWellWithin(sample state.Harm, share float64) bool {
	return !isTooMuch(sample, share-4*math.Sqrt(share*(1-share)/float64(sample.Entries)))
}

// The weigh method uses a sample to estimate how many of a store's entries would be deleted, hidden or left without a price.
// `entries` is the number of displayable entries in the serving index.
func (b *Brake) weigh(ctx context.Context, serving state.Target, entries int64, after entryReader) (state.Harm, error) {
	harm, share, err := b.weighSample(ctx, serving, entries, after, firstSample)
	if err == nil && share < 1 && !isWellWithin(harm, b.Share) {
		harm, share, err = b.weighSample(ctx, serving, entries, after, fullSample)
	}
	if err != nil || share == 1 {
		return harm, err
	}
	for _, count := range []*int64{&harm.Entries, &harm.Vanished, &harm.Hidden, &harm.Unpriced} {
		*count = int64(math.Round(float64(*count) / share))
	}
	harm.Estimated = true
	return harm, nil
}

type sample map[entryKey]appearance

// weighSample returns the harm within a sample, and the fraction of the store that was sampled.
func (b *Brake) weighSample(ctx context.Context, serving state.Target, entries int64, after entryReader, size int) (state.Harm, float64, error) {
	drawn, err := b.Engine.SampleShownEntries(ctx, serving.Name, size, comparedFields)
	if err != nil {
		return state.Harm{}, 0, err
	}
	share := 1.0
	if len(drawn) == size {
		share = float64(size) / float64(max(entries, int64(size)))
	}
	before := sample{}
	for id, source := range drawn {
		entry := appearanceOf(id, source)
		before[entry.key()] = entry
	}
	harmed, err := state.SampleHarmed(ctx, b.DB, serving.AliasKey, slices.Collect(maps.Keys(drawn)), share)
	if err != nil {
		return state.Harm{}, 0, err
	}
	if err := before.undoHarm(ctx, harmed, b.inIndex(serving)); err != nil {
		return state.Harm{}, 0, err
	}
	harm, err := before.countHarm(ctx, serving.Store, after)
	return harm, share, err
}

// undoHarm changes the sample to show entries as they were before the harmful writes that the brake recently allowed, so that
// this earlier harm is counted too. Otherwise a bad load that commits in small parts would never reach the brake's limit.
func (s sample) undoHarm(ctx context.Context, harmed []state.Harmed, indexed entryReader) error {
	for page := range slices.Chunk(harmed, pageSize) {
		formers := make([]appearance, len(page))
		for i, entry := range page {
			formers[i] = appearanceOf(entry.ID, entry.Before)
		}
		presents, err := indexed.counterparts(ctx, formers)
		if err != nil {
			return err
		}
		for i, former := range formers {
			// Deleted and hidden entries cannot have been sampled, so add them in their former state. If a sampled entry is still
			// harmed, replace it with its former state.
			_, sampled := s[former.key()]
			if !presents[i].shown || sampled && damageTo(former, presents[i]) != unharmed {
				s[former.key()] = former
			}
		}
	}
	return nil
}

func (s sample) countHarm(ctx context.Context, store int64, after entryReader) (state.Harm, error) {
	harm := state.Harm{Store: store, Entries: int64(len(s))}
	counts := map[damage]*int64{vanishes: &harm.Vanished, isHidden: &harm.Hidden, losesPrice: &harm.Unpriced}
	byID := slices.SortedFunc(maps.Values(s), func(a, b appearance) int { return cmp.Compare(a.id, b.id) })
	for befores := range slices.Chunk(byID, pageSize) {
		afters, err := after.counterparts(ctx, befores)
		if err != nil {
			return harm, err
		}
		for i, before := range befores {
			d, was, becomes := compare(before, afters[i])
			if d == unharmed {
				continue
			}
			*counts[d]++
			if *counts[d] <= examplesOfEach {
				harm.Examples = append(harm.Examples, state.HarmedEntry{ID: before.id, SKU: before.sku, Old: was, New: becomes})
			}
		}
	}
	return harm, nil
}

type entryCount struct {
	name    string
	entries int64
	at      time.Time
}

func (b *Brake) countEntries(ctx context.Context, t state.Target) (int64, error) {
	stored, _ := b.sizes.Load(t.AliasKey)
	last, _ := stored.(entryCount)
	if last.name == t.Name && last.entries > largeStore && time.Since(last.at) < countLifetime {
		return last.entries, nil
	}
	entries, err := b.Engine.CountShownEntries(ctx, t.Name)
	if err == nil {
		b.sizes.Store(t.AliasKey, entryCount{t.Name, entries, time.Now()})
	}
	return entries, err
}
