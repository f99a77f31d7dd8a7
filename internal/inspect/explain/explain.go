// Package explain says why an entry is or is not searchable. Every verdict comes from the code
// that builds documents; this package only finds the words for it.
package explain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// askTimeout keeps a report quick when Kafka or the engine is down.
const askTimeout = 3 * time.Second

// Sources are what a report is made from.
type Sources struct {
	Env     string
	DB      *sql.DB
	Kafka   *producer.Producer
	Engine  *search.Client
	Builder *index.Builder
}

// Entry explains a part number in some stores, or in all if none is given. It needs the
// database; what Kafka or the engine cannot tell becomes a warning.
func Entry(ctx context.Context, from Sources, sku string, stores ...int64) (Report, error) {
	e := explainer{Sources: from, chosen: stores, Report: Report{SKU: sku, Reasons: []Reason{}, Entries: []CatalogEntry{}, Warnings: []string{}}}
	installation, err := state.ReadInstallation(ctx, e.DB, e.Env)
	if err != nil {
		return e.Report, err
	}
	if e.Now, err = e.DB.Now(ctx); err != nil {
		return e.Report, err
	}
	var named []shop.NamedEntry
	if utf8.ValidString(sku) && !strings.ContainsRune(sku, 0) { // a text column can hold nothing else
		if named, err = shop.EntriesNamed(ctx, e.DB, []string{sku}); err != nil {
			return e.Report, err
		}
	}
	if len(named) == 0 {
		e.Reasons = append(e.Reasons, reason(NoSuchPartNumber, "no entry has this part number; case and spaces count"))
	}
	if installation.Paused() {
		e.Reasons = append(e.Reasons, reason(Paused, "indexing is paused since %s, until `tidelta resume`", installation.PausedAt.UTC().Format(time.RFC3339)))
	}
	for _, entry := range named {
		if err := e.explain(ctx, entry.ID); err != nil {
			return e.Report, err
		}
	}
	return e.Report, nil
}

func reason(code Code, format string, args ...any) Reason {
	return Reason{Code: code, Text: fmt.Sprintf(format, args...)}
}

type explainer struct {
	Sources
	Report
	chosen []int64
}

func (e *explainer) warn(err error) {
	if !slices.Contains(e.Warnings, err.Error()) {
		e.Warnings = append(e.Warnings, err.Error())
	}
}

// facts is what one snapshot holds about an entry.
type facts struct {
	id       int64
	stores   []transforms.Store
	targets  []state.Target
	rows     *transforms.ProductRows
	products *transforms.Products
	offers   []shop.AnyOffer
	built    map[int64][]index.Document // by store, then by language and catalog
	urls     map[int64][]URL            // by store
}

// row returns the entry, or a relative of it; nil if it is gone.
func (f *facts) row(id int64) *transforms.EntryRow {
	if at := slices.IndexFunc(f.rows.Entries, func(r transforms.EntryRow) bool { return r.ID == id }); at >= 0 {
		return &f.rows.Entries[at]
	}
	return nil
}

func (e *explainer) explain(ctx context.Context, id int64) error {
	f := &facts{id: id, built: map[int64][]index.Document{}}
	if err := e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error { return e.read(ctx, snap, f) }); err != nil {
		return err
	}
	row := f.row(id)
	if row == nil {
		return nil // deleted a moment ago
	}
	entry := CatalogEntry{ID: id, Type: row.Type(), Reasons: []Reason{}, Stores: []Store{}}
	if row.Deleted {
		entry.Reasons = append(entry.Reasons, reason(MarkedForDelete, "it is marked for delete (CATENTRY.MARKFORDELETE)"))
	}
	if letter, err := state.DeadLetterOf(ctx, e.DB, index.Product, id); err == nil {
		entry.DeadLetter = &letter
		entry.Reasons = append(entry.Reasons, reason(DeadLettered, "it is dead letter #%d: %s", letter.Number, letter.Reason))
	} else if !errors.Is(err, sql.ErrNotFound) {
		return err
	}
	waiting, err := e.waiting(ctx, f)
	if err != nil {
		return err
	}
	entry.Reasons = append(entry.Reasons, waiting...)
	for i := range f.stores {
		store := e.inStore(f, &f.stores[i])
		e.compare(ctx, f, &store)
		store.URLs = e.compareURLs(ctx, f, store.ID)
		entry.Stores = append(entry.Stores, store)
	}
	e.Entries = append(e.Entries, entry)
	return nil
}

func (e *explainer) read(ctx context.Context, snap *sql.Snapshot, f *facts) (err error) {
	if f.stores, err = e.Builder.Stores(ctx, snap); err != nil {
		return err
	}
	if f.stores, err = index.Choose(f.stores, e.chosen); err != nil {
		return err
	}
	if f.targets, err = state.Targets(ctx, snap); err != nil {
		return err
	}
	if f.rows, err = shop.ReadProducts(ctx, snap, f.stores, []int64{f.id}); err != nil {
		return err
	}
	f.products = transforms.NewProducts(f.rows)
	priced := []int64{f.id}
	for _, relation := range f.rows.Relations {
		if relation.Child != f.id && (relation.IsItem() || relation.IsComponent()) {
			priced = append(priced, relation.Child)
		}
	}
	if f.offers, err = shop.AllOffers(ctx, snap, priced); err != nil {
		return err
	}
	if err := e.readURLs(ctx, snap, f); err != nil {
		return err
	}
	batch, err := e.Builder.Read(ctx, snap, index.Product, f.stores, []int64{f.id})
	if err != nil {
		return err
	}
	return batch.Each(func(d index.Document) error {
		d.Body = bytes.Clone(d.Body)
		f.built[d.Store] = append(f.built[d.Store], d)
		return nil
	})
}
