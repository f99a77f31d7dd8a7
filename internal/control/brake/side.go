package brake

import (
	"context"
	"maps"
	"slices"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// side is one side of a comparison: a store's entries as an index holds them, or as the database would have them.
type side struct {
	// list says how some entries are listed. It may leave out those that have no document.
	list func(ctx context.Context, ids []int64) (map[int64]listing, error)
	// idsOf finds the entries that have some part numbers.
	idsOf func(ctx context.Context, partNumbers []string) ([]int64, error)
}

// counterparts says how the side has each of some entries. That is under the entry's id or, if it fares better
// there, under its part number, so new ids do no harm.
func (s side) counterparts(ctx context.Context, entries []listing) ([]listing, error) {
	ids := make([]int64, len(entries))
	for i, entry := range entries {
		ids[i] = entry.id
	}
	byID, err := s.list(ctx, ids)
	if err != nil {
		return nil, err
	}
	harmed := slices.DeleteFunc(slices.Clone(entries), func(entry listing) bool { return damageTo(entry, byID[entry.id]) == unharmed })
	namesakes, err := s.namesakes(ctx, harmed)
	counterparts := make([]listing, len(entries))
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

// namesakes returns, by part number, the other entries that have the part number of one of entries.
func (s side) namesakes(ctx context.Context, entries []listing) (map[string][]listing, error) {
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
	ids, err := s.idsOf(ctx, partNumbers)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(ids, func(id int64) bool { return given[id] })
	if len(others) == 0 {
		return nil, nil
	}
	listed, err := s.list(ctx, others)
	namesakes := map[string][]listing{}
	for _, other := range listed {
		namesakes[other.sku] = append(namesakes[other.sku], other)
	}
	return namesakes, err
}

func (b *Brake) index(t state.Target) side {
	return side{
		list: func(ctx context.Context, ids []int64) (map[int64]listing, error) {
			sources, err := b.Engine.Entries(ctx, t.Name, ids, listedFields)
			return listAll(sources), err
		},
		idsOf: func(ctx context.Context, partNumbers []string) ([]int64, error) {
			return b.Engine.EntriesNamed(ctx, t.Name, partNumbers)
		},
	}
}

func listAll(sources map[int64]json.RawMessage) map[int64]listing {
	listed := make(map[int64]listing, len(sources))
	for id, source := range sources {
		listed[id] = listingOf(id, source)
	}
	return listed
}

func (b *Brake) database(t state.Target) side {
	return side{
		list:  func(ctx context.Context, ids []int64) (map[int64]listing, error) { return b.buildSound(ctx, t, ids) },
		idsOf: b.entriesNamed,
	}
}

func (b *Brake) entriesNamed(ctx context.Context, partNumbers []string) (ids []int64, err error) {
	entries, err := shop.EntriesNamed(ctx, b.DB, partNumbers)
	if sql.IsDataError(err) { // somebody wrote a part number into the index that the database cannot hold
		return nil, nil
	}
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return ids, err
}

// buildSound builds entries, and narrows a failure down to those at fault.
func (b *Brake) buildSound(ctx context.Context, t state.Target, ids []int64) (map[int64]listing, error) {
	listed, err := b.build(ctx, t, ids)
	switch {
	case !index.IsRecordFault(err):
		return listed, err
	case len(ids) == 1:
		return unknown(ids), nil
	}
	listed = map[int64]listing{}
	for half := range slices.Chunk(ids, (len(ids)+1)/2) {
		found, err := b.buildSound(ctx, t, half)
		if err != nil {
			return nil, err
		}
		maps.Copy(listed, found)
	}
	return listed, nil
}

func unknown(ids []int64) map[int64]listing {
	listed := map[int64]listing{}
	for _, id := range ids {
		listed[id] = listing{id: id, unknown: true}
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
		l.id = d.Source
		l.addBuilt(d)
		listed[d.Source] = l
		return nil
	})
}
