// Package index declares the index types, and builds their documents with Builder.Read and then Batch.Each. In reading order:
//
//   - types.go says what an index type declares. Each type has a file of its name, such as product.go.
//   - builder.go reads rows, batch.go encodes documents, ids.go names them, and pages.go goes through all ids.
//   - custom.go and texts.go add custom fields and the text of attachments.
//   - unbuildable.go handles ids that fail, and outdated.go finds indexes that were built with other settings.
//   - named.go looks up entries and categories by name.
//
// These rules apply to a new index type:
//
//   - Each database id must map to a fixed set of possible document _ids. A batch deletes every _id in that set for which it
//     builds no document.
//   - If a document shows data from a related row, declare that in a shop.Report, Type.Dependents or Type.Follows.
//   - If the related row can be deleted or moved before its change is handled, the relation must be recorded. Set
//     Needs.Links, and add a line to the queries links/page and links/drop.
package index

import (
	"cmp"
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

// Options are the settings that change the documents.
type Options struct {
	Stores           []int64  `json:"stores,omitempty"` // empty means all stores
	NoFallback       bool     `json:"no_fallback,omitempty"`
	TimeZone         string   `json:"time_zone,omitempty"`         // the zone of the Commerce timestamps; sql.Config applies it
	AttachmentUsages []string `json:"attachment_usages,omitempty"` // text is indexed only for attachments with these usages

	Extensions extensions.Set `json:"-"`
}

// Builder builds documents. It keeps no state between calls, and is safe for concurrent use.
type Builder struct{ options Options }

// New returns a Builder.
func New(options Options) *Builder { return &Builder{options} }

// Stores returns the indexed stores, sorted by id.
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

// ErrNoSuchStore means that a requested store is not indexed.
var ErrNoSuchStore = errors.New("not one that tidelta indexes")

// Choose keeps the stores with the given ids, or all stores if ids is empty.
func Choose(stores []transforms.Store, ids []int64) ([]transforms.Store, error) {
	for _, id := range ids {
		if !slices.ContainsFunc(stores, func(s transforms.Store) bool { return s.ID == id }) {
			return nil, fmt.Errorf("store %d is %w", id, ErrNoSuchStore)
		}
	}
	return slices.DeleteFunc(stores, func(s transforms.Store) bool { return len(ids) > 0 && !slices.Contains(ids, s.ID) }), nil
}

// Read reads the rows for the documents of the given ids. Each row is read only once, however many stores use it.
func (b *Builder) Read(ctx context.Context, snap *sql.Snapshot, kind event.Kind, stores []transforms.Store, ids []int64) (_ *Batch, err error) {
	defer Contain(&err)
	ids = sortedSet(ids)
	limit := batchBytes // beyond the limit, a read fails with sql.ErrTooLarge
	if len(ids) == 1 {
		limit = oneIDBytes
	}
	snap.Limit(limit)
	defer snap.Limit(0)
	write, err := Of(kind).read(ctx, request{snap, stores, ids, b.options})
	if err != nil {
		return nil, err
	}
	snap.Limit(limit) // the custom queries get a fresh limit
	custom, err := b.readCustom(ctx, snap, kind, ids)
	if err != nil {
		return nil, err
	}
	return &Batch{scope: Of(kind).scope, stores: stores, ids: ids, fallback: b.FallsBack(), now: snap.Now, write: write, custom: custom}, nil
}

// Count counts a store's documents without building them. So the count includes documents that cannot be built.
func (b *Builder) Count(ctx context.Context, snap *sql.Snapshot, kind event.Kind, store transforms.Store) (shop.Tally, error) {
	if len(store.Languages) == 0 {
		return shop.Tally{}, nil
	}
	tally, err := Of(kind).tally(ctx, snap, store)
	if !Of(kind).talliesAllLanguages {
		tally.Documents *= int64(len(store.Languages))
	}
	return tally, err
}

// Fields lists the fields that depend on the shop: custom fields, and those that exist once per attribute, currency and so on.
// Knowing them in advance lets tidelta send a new index's whole mapping in one request.
func (b *Builder) Fields(ctx context.Context, snap *sql.Snapshot, kind event.Kind, store transforms.Store) (fields []search.Field, err error) {
	if named := Of(kind).fields; named != nil {
		fields, err = named(ctx, snap, store)
		if err != nil {
			return nil, err
		}
	}
	custom, err := b.readCustom(ctx, snap, kind, []int64{})
	for _, c := range custom {
		fields = append(fields, c.fields...)
	}
	return fields, err
}

// Views returns a view of the store in each of its languages.
func (b *Builder) Views(store *transforms.Store) []transforms.View { return store.Views(b.FallsBack()) }

// FallsBack reports whether a missing description is taken from a fallback language.
func (b *Builder) FallsBack() bool { return !b.options.NoFallback }

func sortedSet[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
