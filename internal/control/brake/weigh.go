package brake

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

const (
	// A first, small sample shows that nearly every store is well within the limit. A store of up to fullSample
	// entries is then weighed exactly, and a larger one to about a percent, so the cost does not grow with it.
	firstSample, fullSample = 200, 5000
	pageSize                = 250
	examplesOfEach          = 2
)

// listings says how some entries would be listed.
type listings func(ctx context.Context, ids []int64) (map[int64]listing, error)

func isTooMuch(h state.Harm, share float64) bool {
	return float64(h.Harmed()) > share*float64(h.Entries)
}

// isWellWithin reports whether a sample is under the limit by four standard errors.
func isWellWithin(sample state.Harm, share float64) bool {
	return !isTooMuch(sample, share-4*math.Sqrt(share*(1-share)/float64(sample.Entries)))
}

// weigh finds what would become of the entries that a serving index shows, or showed before recent harm.
func (b *Brake) weigh(ctx context.Context, serving state.Target, after listings) (state.Harm, error) {
	harm, share, err := b.weighSample(ctx, serving, after, firstSample)
	if err != nil || share == 1 || isWellWithin(harm, b.Share) {
		return harm, err
	}
	if harm, share, err = b.weighSample(ctx, serving, after, fullSample); err != nil || share == 1 {
		return harm, err
	}
	for _, count := range []*int64{&harm.Entries, &harm.Vanished, &harm.Hidden, &harm.Unpriced} {
		*count = int64(math.Round(float64(*count) / share))
	}
	harm.Estimated = true
	return harm, nil
}

// weighSample also returns the share of the store that its sample is.
func (b *Brake) weighSample(ctx context.Context, serving state.Target, after listings, size int) (state.Harm, float64, error) {
	sample, err := b.Engine.SampleShownEntries(ctx, serving.Name, size, listedFields)
	if err != nil {
		return state.Harm{}, 0, err
	}
	before, share := listAll(sample), 1.0
	if len(before) == size {
		entries, err := b.countEntries(ctx, serving)
		if err != nil {
			return state.Harm{}, 0, err
		}
		share = float64(size) / float64(max(entries, int64(size)))
	}
	if err := b.undoRecentHarm(ctx, serving, before, share); err != nil {
		return state.Harm{}, 0, err
	}
	harm, err := countHarm(ctx, serving.Store, before, after)
	return harm, share, err
}

// undoRecentHarm makes a sample of an index show its entries as they were before the harm that has lately gone
// through. Otherwise each part of a load would be judged against what the parts before it had left.
func (b *Brake) undoRecentHarm(ctx context.Context, serving state.Target, sample map[int64]listing, share float64) error {
	harmed, err := state.SampleHarmed(ctx, b.DB, serving.AliasKey, slices.Collect(maps.Keys(sample)), share)
	if err != nil {
		return err
	}
	for page := range slices.Chunk(harmed, pageSize) {
		var ids []int64
		for _, entry := range page {
			ids = append(ids, entry.ID)
		}
		indexed, err := b.inIndex(serving)(ctx, ids)
		if err != nil {
			return err
		}
		for _, entry := range page {
			// An entry that is still shown has had its chance to be in the sample.
			if _, sampled := sample[entry.ID]; sampled || !indexed[entry.ID].shown {
				var former listing
				former.add(entry.Listing)
				sample[entry.ID] = former
			}
		}
	}
	return nil
}

func countHarm(ctx context.Context, store int64, before map[int64]listing, after listings) (state.Harm, error) {
	harm := state.Harm{Store: store, Entries: int64(len(before))}
	counts := map[damage]*int64{vanishes: &harm.Vanished, isHidden: &harm.Hidden, losesPrice: &harm.Unpriced}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(before)), pageSize) {
		listed, err := after(ctx, ids)
		if err != nil {
			return harm, err
		}
		for _, id := range ids {
			d, was, becomes := compare(before[id], listed[id])
			if d == unharmed {
				continue
			}
			if *counts[d]++; *counts[d] <= examplesOfEach {
				harm.Examples = append(harm.Examples, state.HarmedEntry{ID: id, SKU: before[id].sku, Old: was, New: becomes})
			}
		}
	}
	return harm, nil
}

func listAll(sources map[int64]json.RawMessage) map[int64]listing {
	listed := make(map[int64]listing, len(sources))
	for id, source := range sources {
		var l listing
		l.add(source)
		listed[id] = l
	}
	return listed
}

func (b *Brake) inIndex(t state.Target) listings {
	return func(ctx context.Context, ids []int64) (map[int64]listing, error) {
		sources, err := b.Engine.Entries(ctx, t.Name, ids, listedFields)
		return listAll(sources), err
	}
}

// inDatabase builds the entries, and narrows a failure down to those at fault.
func (b *Brake) inDatabase(t state.Target) listings {
	return func(ctx context.Context, ids []int64) (map[int64]listing, error) {
		listed, err := b.build(ctx, t, ids)
		switch {
		case !index.IsRecordFault(err):
			return listed, err
		case len(ids) == 1:
			return unknown(ids), nil
		}
		listed = map[int64]listing{}
		for half := range slices.Chunk(ids, (len(ids)+1)/2) {
			found, err := b.inDatabase(t)(ctx, half)
			if err != nil {
				return nil, err
			}
			maps.Copy(listed, found)
		}
		return listed, nil
	}
}

func unknown(ids []int64) map[int64]listing {
	listed := map[int64]listing{}
	for _, id := range ids {
		listed[id] = listing{unknown: true}
	}
	return listed
}

func (b *Brake) build(ctx context.Context, t state.Target, ids []int64) (map[int64]listing, error) {
	var rows *index.Batch
	listed := map[int64]listing{}
	err := b.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		stores, err := b.Builder.Stores(ctx, snap)
		if err != nil {
			return err
		}
		if stores = slices.DeleteFunc(stores, func(s transforms.Store) bool { return s.ID != t.Store }); len(stores) > 0 {
			rows, err = b.Builder.WithoutExtensions().Read(ctx, snap, t.Kind, stores, ids)
			return err
		}
		// A store that is there and not indexed was marked for delete or left out on purpose.
		existing, err := shop.ExistingSourceIDs(ctx, snap, index.Store, []int64{t.Store})
		if len(existing) > 0 {
			listed = unknown(ids)
		}
		return err
	})
	if err != nil || rows == nil {
		return listed, err
	}
	return listed, rows.Each(func(d index.Document) error {
		l := listed[d.Source]
		l.addBuilt(d)
		listed[d.Source] = l
		return nil
	})
}
