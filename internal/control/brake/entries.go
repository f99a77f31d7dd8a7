package brake

import (
	"context"
	"maps"
	"slices"

	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// entryReader reads a store's entries. It either reads them from an index, or builds them from the database.
type entryReader struct {
	read  func(ctx context.Context, ids []int64) (appearances, error) // may omit entries that have no document
	idsOf func(ctx context.Context, partNumbers []string) ([]int64, error)
}

type appearances = map[int64]appearance

// The counterparts method looks up each entry in r, both by id and by part number, and returns the less damaged match. So an
// entry that was reloaded under a new id does not count as harmed.
func (r entryReader) counterparts(ctx context.Context, entries []appearance) ([]appearance, error) {
	ids := make([]int64, len(entries))
	for i, entry := range entries {
		ids[i] = entry.id
	}
	byID, err := r.read(ctx, ids)
	if err != nil {
		return nil, err
	}
	harmed := slices.DeleteFunc(slices.Clone(entries), func(entry appearance) bool { return damageTo(entry, byID[entry.id]) == unharmed })
	namesakes, err := r.namesakes(ctx, harmed)
	counterparts := make([]appearance, len(entries))
	for i, entry := range entries {
		counterparts[i] = byID[entry.id]
		for _, namesake := range namesakes[entry.sku] {
			if damageTo(entry, namesake).isMilderThan(damageTo(entry, counterparts[i])) {
				counterparts[i] = namesake
			}
		}
	}
	return counterparts, err
}

// The namesakes method finds other entries that share a part number with the given entries. The result is keyed by part number.
func (r entryReader) namesakes(ctx context.Context, entries []appearance) (map[string][]appearance, error) {
	var partNumbers []string
	given := map[int64]bool{}
	for _, entry := range entries {
		given[entry.id] = true
		if entry.sku != "" {
			partNumbers = append(partNumbers, entry.sku)
		}
	}
	if len(partNumbers) == 0 {
		return nil, nil
	}
	ids, err := r.idsOf(ctx, partNumbers)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(ids, func(id int64) bool { return given[id] })
	if len(others) == 0 {
		return nil, nil
	}
	seen, err := r.read(ctx, others)
	namesakes := map[string][]appearance{}
	for _, other := range seen {
		namesakes[other.sku] = append(namesakes[other.sku], other)
	}
	return namesakes, err
}

func (b *Brake) inIndex(t state.Target) entryReader {
	return entryReader{
		read: func(ctx context.Context, ids []int64) (appearances, error) {
			sources, err := b.Engine.Entries(ctx, t.Name, ids, comparedFields)
			seen := appearances{}
			for id, source := range sources {
				seen[id] = appearanceOf(id, source)
			}
			return seen, err
		},
		idsOf: func(ctx context.Context, partNumbers []string) ([]int64, error) {
			return b.Engine.EntriesNamed(ctx, t.Name, partNumbers)
		},
	}
}

func (b *Brake) inDatabase(t state.Target) entryReader {
	return entryReader{
		read:  func(ctx context.Context, ids []int64) (appearances, error) { return b.build(ctx, t, ids) },
		idsOf: b.entriesNamed,
	}
}

func (b *Brake) entriesNamed(ctx context.Context, partNumbers []string) (ids []int64, err error) {
	entries, err := shop.EntriesNamed(ctx, b.DB, partNumbers)
	if sql.IsDataError(err) { // a hand-edited document has a part number that the database cannot store
		return nil, nil
	}
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return ids, err
}

func (b *Brake) build(ctx context.Context, t state.Target, ids []int64) (appearances, error) {
	seen := appearances{}
	return seen, retry.InHalves(ids, func(part []int64) (split bool, err error) {
		built, err := b.buildAtOnce(ctx, t, part)
		if index.IsRecordFault(err) {
			if len(part) > 1 {
				return true, nil
			}
			built, err = unknown(part), nil
		}
		maps.Copy(seen, built)
		return false, err
	})
}

func unknown(ids []int64) appearances {
	seen := appearances{}
	for _, id := range ids {
		seen[id] = appearance{id: id, unknown: true}
	}
	return seen
}

func (b *Brake) buildAtOnce(ctx context.Context, t state.Target, ids []int64) (appearances, error) {
	var rows *index.Batch
	seen := appearances{}
	err := b.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		stores, err := b.Builder.Stores(ctx, snap)
		if err != nil {
			return err
		}
		stores = slices.DeleteFunc(stores, func(s transforms.Store) bool { return s.ID != t.Store })
		if len(stores) > 0 {
			rows, err = b.Builder.WithoutExtensions().Read(ctx, snap, t.Kind, stores, ids)
			return err
		}
		// The store is not indexed. If it still has a row, it was deliberately excluded or marked as deleted. That is not harm.
		existing, err := shop.ExistingSourceIDs(ctx, snap, index.Store, []int64{t.Store})
		if len(existing) > 0 {
			seen = unknown(ids)
		}
		return err
	})
	if err != nil || rows == nil {
		return seen, err
	}
	return seen, rows.Each(func(d index.Document) error {
		a := seen[d.Source]
		a.id = d.Source
		a.addBuilt(d)
		seen[d.Source] = a
		return nil
	})
}
