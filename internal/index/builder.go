// Package index declares the index types, and turns their ids into documents: Builder.Read takes the
// rows from a snapshot, and Batch.Each builds from them.
package index

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index/extensions"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Options are the settings that change what an index holds.
type Options struct {
	Stores           []int64  `json:"stores,omitempty"` // empty: all
	NoFallback       bool     `json:"no_fallback,omitempty"`
	TimeZone         string   `json:"time_zone,omitempty"`         // of the Commerce timestamps; sql.Config applies it
	AttachmentUsages []string `json:"attachment_usages,omitempty"` // those whose text is searchable

	Extensions extensions.Set `json:"-"`
}

// Builder keeps nothing between calls, and is safe for concurrent use.
type Builder struct {
	options Options
}

// New returns a Builder.
func New(options Options) *Builder { return &Builder{options} }

// Stores returns the indexed stores, by id.
func (b *Builder) Stores(ctx context.Context, snap *sql.Snapshot) ([]transforms.Store, error) {
	rows, err := shop.ReadStores(ctx, snap)
	if err != nil {
		return nil, err
	}
	if wanted := b.options.Stores; len(wanted) > 0 {
		rows.Stores = slices.DeleteFunc(rows.Stores, func(r transforms.StoreRow) bool { return !slices.Contains(wanted, r.ID) })
	}
	return transforms.Stores(rows), nil
}

// ErrNoSuchStore means that a store that was asked for is not indexed.
var ErrNoSuchStore = errors.New("not one that tidelta indexes")

// Choose keeps the stores that have one of ids, or all if there are none.
func Choose(stores []transforms.Store, ids []int64) ([]transforms.Store, error) {
	for _, id := range ids {
		if !slices.ContainsFunc(stores, func(s transforms.Store) bool { return s.ID == id }) {
			return nil, fmt.Errorf("store %d is %w", id, ErrNoSuchStore)
		}
	}
	return slices.DeleteFunc(stores, func(s transforms.Store) bool { return len(ids) > 0 && !slices.Contains(ids, s.ID) }), nil
}

// Read reads what the documents of ids are built from, each row once for all the stores.
func (b *Builder) Read(ctx context.Context, snap *sql.Snapshot, kind event.Kind, stores []transforms.Store, ids []int64) (_ *Batch, err error) {
	defer Contain(&err)
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	snap.Limit(rowBytes(ids))
	defer snap.Limit(0)
	write, err := Of(kind).read(ctx, snap, stores, ids, b.options)
	if err != nil {
		return nil, err
	}
	snap.Limit(rowBytes(ids)) // custom fields may take as much again
	custom, err := b.readCustom(ctx, snap, kind, ids)
	if err != nil {
		return nil, err
	}
	return &Batch{scope: Of(kind).scope, stores: stores, fallback: !b.options.NoFallback, now: snap.Now, write: write, custom: custom}, nil
}

// Unreadable stands in for the Read of an id that failed. Each of its documents has that error.
func Unreadable(kind event.Kind, stores []transforms.Store, id int64, cause error) *Batch {
	return withoutDocuments(kind, stores, []int64{id}, &part{err: cause})
}

// withoutDocuments returns a batch that yields each _id of some ids as absent or, if it is given one, with a failure.
func withoutDocuments(kind event.Kind, stores []transforms.Store, ids []int64, failure ...*part) *Batch {
	return &Batch{scope: Of(kind).scope, stores: stores, write: func(w *writer) error {
		for _, id := range ids {
			for position := range w.prefixes {
				if err := w.emit(position, id, failure...); err != nil {
					return err
				}
			}
		}
		return nil
	}}
}

// Counts says how many documents an index must hold, and of how many ids.
type Counts struct{ Documents, Sources int64 }

// Count counts without building, so it includes the documents that would fail with an Err.
func (b *Builder) Count(ctx context.Context, snap *sql.Snapshot, kind event.Kind, store transforms.Store) (Counts, error) {
	if len(store.Languages) == 0 {
		return Counts{}, nil
	}
	tally, err := Of(kind).tally(ctx, snap, store)
	if !Of(kind).talliesAllLanguages {
		tally.Documents *= int64(len(store.Languages))
	}
	return Counts(tally), err
}

// Fields returns the id-named and custom fields that a store's documents can use, to map a new index at once.
func (b *Builder) Fields(ctx context.Context, snap *sql.Snapshot, kind event.Kind, store transforms.Store) (fields []search.Field, err error) {
	if named := Of(kind).fields; named != nil {
		if fields, err = named(ctx, snap, store); err != nil {
			return nil, err
		}
	}
	custom, err := b.readCustom(ctx, snap, kind, []int64{})
	for _, c := range custom {
		fields = append(fields, c.fields...)
	}
	return fields, err
}

// Views lists a store's languages as its documents see them.
func (b *Builder) Views(store *transforms.Store) []transforms.View {
	return store.Views(!b.options.NoFallback)
}

// FallsBack reports whether the default language stands in for a missing description.
func (b *Builder) FallsBack() bool { return !b.options.NoFallback }
