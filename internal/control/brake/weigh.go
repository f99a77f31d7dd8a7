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

// weigh finds what would become of the entries that a serving index shows.
func (b *Brake) weigh(ctx context.Context, serving state.Target, after listings) (state.Harm, error) {
	harm, err := b.weighSample(ctx, serving, after, firstSample)
	if err != nil || harm.Entries < firstSample || isWellWithin(harm, b.Share) {
		return harm, err
	}
	if harm, err = b.weighSample(ctx, serving, after, fullSample); err != nil || harm.Entries < fullSample {
		return harm, err
	}
	entries, err := b.countEntries(ctx, serving)
	for _, count := range []*int64{&harm.Vanished, &harm.Hidden, &harm.Unpriced} {
		*count = *count * entries / harm.Entries
	}
	harm.Entries, harm.Estimated = entries, true
	return harm, err
}

func (b *Brake) weighSample(ctx context.Context, serving state.Target, after listings, size int) (state.Harm, error) {
	sample, err := b.Engine.SampleShownEntries(ctx, serving.Name, size, listedFields)
	if err != nil {
		return state.Harm{}, err
	}
	before := listAll(sample)
	harm := state.Harm{Store: serving.Store, Entries: int64(len(before))}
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
