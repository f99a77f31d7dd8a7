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
	// firstSample is small, and shows that nearly every store is well within the limit.
	firstSample = 200
	// A store of up to fullSample entries is then weighed exactly, and a larger one to about a percent, so the
	// cost does not grow with the store.
	fullSample = 5000
	// pageSize is how many entries are built under one snapshot.
	pageSize = 250
	// examplesOfEach is how many entries a hold names for each kind of damage.
	examplesOfEach = 2
	// Counting a store with over largeStore entries is slow and need not be exact, so the count is reused.
	largeStore = 20_000
	// countKept is for how long.
	countKept = 5 * time.Minute
)

func isTooMuch(h state.Harm, share float64) bool {
	return float64(h.Harmed()) > share*float64(h.Entries)
}

// isWellWithin reports whether a sample is under the limit by four standard errors.
func isWellWithin(sample state.Harm, share float64) bool {
	return !isTooMuch(sample, share-4*math.Sqrt(share*(1-share)/float64(sample.Entries)))
}

// weigh finds what would become of the entries that a serving index shows, or showed before recent harm.
func (b *Brake) weigh(ctx context.Context, serving state.Target, after side) (state.Harm, error) {
	harm, share, err := b.weighSample(ctx, serving, after, firstSample)
	if err == nil && share < 1 && !isWellWithin(harm, b.Share) {
		harm, share, err = b.weighSample(ctx, serving, after, fullSample)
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

// sample is some of a store's entries, each part number once.
type sample map[entryKey]listing

// weighSample also returns the share of the store that its sample is.
func (b *Brake) weighSample(ctx context.Context, serving state.Target, after side, size int) (state.Harm, float64, error) {
	drawn, err := b.Engine.SampleShownEntries(ctx, serving.Name, size, listedFields)
	if err != nil {
		return state.Harm{}, 0, err
	}
	share := 1.0
	if len(drawn) == size {
		entries, err := b.countEntries(ctx, serving)
		if err != nil {
			return state.Harm{}, 0, err
		}
		share = float64(size) / float64(max(entries, int64(size)))
	}
	before := sample{}
	for _, entry := range listAll(drawn) {
		before[entry.key()] = entry
	}
	harmed, err := state.SampleHarmed(ctx, b.DB, serving.AliasKey, slices.Collect(maps.Keys(drawn)), share)
	if err != nil {
		return state.Harm{}, 0, err
	}
	if err := before.undo(ctx, harmed, b.index(serving)); err != nil {
		return state.Harm{}, 0, err
	}
	harm, err := before.countHarm(ctx, serving.Store, after)
	return harm, share, err
}

// undo makes a sample of an index show its entries as they were before the harm that has lately gone through.
// Otherwise each part of a load would be judged against what the parts before it had left.
func (s sample) undo(ctx context.Context, harmed []state.Harmed, indexed side) error {
	for page := range slices.Chunk(harmed, pageSize) {
		formers := make([]listing, len(page))
		for i, entry := range page {
			formers[i] = listingOf(entry.ID, entry.Listing)
		}
		presents, err := indexed.counterparts(ctx, formers)
		if err != nil {
			return err
		}
		for i, former := range formers {
			// An entry that is still shown has had its chance to be in the sample. One that has been mended
			// stays as the index has it now.
			_, sampled := s[former.key()]
			if !presents[i].shown || sampled && damageTo(former, presents[i]) != unharmed {
				s[former.key()] = former
			}
		}
	}
	return nil
}

func (s sample) countHarm(ctx context.Context, store int64, after side) (state.Harm, error) {
	harm := state.Harm{Store: store, Entries: int64(len(s))}
	counts := map[damage]*int64{vanishes: &harm.Vanished, isHidden: &harm.Hidden, losesPrice: &harm.Unpriced}
	byID := slices.SortedFunc(maps.Values(s), func(a, b listing) int { return cmp.Compare(a.id, b.id) })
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

// counted is the number of displayable entries that an index had at some time.
type counted struct {
	name    string
	entries int64
	at      time.Time
}

// countEntries counts an index's displayable entries.
func (b *Brake) countEntries(ctx context.Context, t state.Target) (int64, error) {
	stored, _ := b.sizes.Load(t.AliasKey)
	last, _ := stored.(counted)
	if last.name == t.Name && last.entries > largeStore && time.Since(last.at) < countKept {
		return last.entries, nil
	}
	entries, err := b.Engine.CountShownEntries(ctx, t.Name)
	if err == nil {
		b.sizes.Store(t.AliasKey, counted{t.Name, entries, time.Now()})
	}
	return entries, err
}
