// Package explain says whether shoppers see an entry or a category, and why not. Every fact comes
// from the code that builds documents; this package only weighs them and finds the words.
//
//	find.go                   from what a person types to entries and categories
//	entry.go  category.go     what the database makes of one, in each store, language and catalog
//	offers.go  urls.go        an entry's offers and URLs
//	menu.go                   whether the menu leads to a category
//	index.go  differences.go  what search holds
//	waiting.go                the changes on their way, and what holds them up
//	verdict.go  places.go     the answer that all this adds up to
//	report.go  text.go        as JSON, and for a terminal
package explain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/web/query"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

const (
	// askTimeout keeps a report quick when Kafka or the engine is down.
	askTimeout = 3 * time.Second
	// maxExplained is how many things of one name are explained. The others are only listed.
	maxExplained = 5
)

// Sources are what a report is made from.
type Sources struct {
	Env     string
	DB      *sql.DB
	Kafka   *producer.Producer
	Engine  *search.Client
	Builder *index.Builder
	// Contract, unless it is 0, is one under which entries are explained too.
	Contract int64
}

// Entry explains the entries and categories that have a part number, identifier, name or id, in some
// stores or in all if none is given. It needs the database; what Kafka or the engine cannot tell
// becomes a warning.
func Entry(ctx context.Context, from Sources, text string, stores ...int64) (Report, error) {
	e := explainer{Sources: from, chosen: stores, storefront: query.New(from.Engine, from.Env)}
	e.Report = Report{SKU: text, Reasons: []Reason{}, Entries: []CatalogEntry{}, Categories: []CatalogEntry{}, Others: []shop.Match{}, Warnings: []string{}}
	installation, err := state.ReadInstallation(ctx, e.DB, e.Env)
	if err != nil {
		return e.Report, err
	}
	if e.Now, err = e.DB.Now(ctx); err != nil {
		return e.Report, err
	}
	things, err := e.find(ctx, text)
	if err != nil {
		return e.Report, err
	}
	if len(things) == 0 {
		e.Reasons = slices.Insert(e.Reasons, 0, reason(NoSuchPartNumber, "no entry or category has this name, part number or id"))
	}
	if installation.Paused() {
		e.Reasons = append(e.Reasons, reason(Paused, "indexing is paused since %s, until `tidelta resume`", moment(*installation.PausedAt)))
	}
	mirror, err := mirrordb.ReadStatus(ctx, e.DB)
	if err != nil {
		return e.Report, err
	}
	if mirror != nil {
		for _, problem := range mirror.Problems {
			e.Reasons = append(e.Reasons, reason(MirrorBehind, "%s", problem))
		}
	}
	for i, thing := range things {
		if i >= maxExplained {
			e.Others = append(e.Others, shop.Match{Kind: thing.Kind, ID: thing.ID, Identifier: thing.Name})
		} else if err := e.explain(ctx, thing); err != nil {
			return e.Report, err
		}
	}
	return e.Report, nil
}

func reason(code Code, format string, args ...any) Reason {
	return Reason{Code: code, Text: fmt.Sprintf(format, args...)}
}

// detailed adds the tables, topics or ids that an operator would look at.
func (r Reason) detailed(format string, args ...any) Reason {
	r.Detail = fmt.Sprintf(format, args...)
	return r
}

// moment formats a time for a reason. The console finds times of this form in a text, and shows them in the reader's zone.
func moment(t time.Time) string { return t.UTC().Format(time.RFC3339) }

type explainer struct {
	Sources
	Report
	chosen     []int64
	storefront *query.Service

	holders map[string][]string // the indexes behind each alias, once they have been read
	// engineErr is the engine's first failure, after which it is asked no more.
	engineErr error
}

func (e *explainer) warn(err error) {
	if !slices.Contains(e.Warnings, err.Error()) {
		e.Warnings = append(e.Warnings, err.Error())
	}
}

// askEngine reports whether a call to the engine worked.
func (e *explainer) askEngine(ctx context.Context, call func(context.Context) error) bool {
	if e.engineErr != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	if e.engineErr = call(ctx); e.engineErr != nil {
		e.warn(e.engineErr)
	}
	return e.engineErr == nil
}

// facts is what one snapshot holds about an entry or a category.
type facts struct {
	state.Thing
	now      time.Time
	stores   []transforms.Store
	targets  []state.Target
	built    map[int64][]index.Document // by store, then by language and catalog
	names    names
	standard *transforms.Contracts // the stores' default contracts

	ownership *transforms.Ownership // nil if its row is gone
	catalogs  []int64               // those in which it is placed, even if under a category that shoppers cannot reach
	hierarchy transforms.HierarchyRows

	categories *transforms.Categories // nil for an entry

	// These are empty for a category.
	rows      *transforms.ProductRows
	products  *transforms.Products
	offers    []shop.AnyOffer
	urls      map[int64][]URL     // by store
	contracts map[int64]*Contract // by store
}

func (e *explainer) explain(ctx context.Context, thing state.Thing) error {
	f := &facts{Thing: thing, built: map[int64][]index.Document{}, rows: &transforms.ProductRows{}}
	if err := e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error { return e.read(ctx, snap, f) }); err != nil {
		return err
	}
	entry := CatalogEntry{
		Match: shop.Match{Kind: f.Kind, ID: f.ID, Identifier: f.Name, Name: f.names[f.Kind][f.ID]},
		Type:  cmp.Or(index.Of(f.Kind).Noun, string(f.Kind)), Reasons: []Reason{}, Stores: []Store{},
	}
	if row := f.row(f.ID); row != nil {
		entry.Type = row.Type()
	}
	switch {
	case f.ownership == nil:
		entry.Reasons = append(entry.Reasons, reason(Deleted, "it has been deleted").detailed("no row in %s", f.tables().own))
	case f.ownership.Deleted:
		entry.Reasons = append(entry.Reasons, reason(MarkedForDelete, "it is marked for delete").detailed("%s.MARKFORDELETE", f.tables().own))
	}
	if letter, err := state.DeadLetterOf(ctx, e.DB, f.Kind, f.ID); err == nil {
		entry.DeadLetter = &letter
		why := reason(DeadLettered, "%s", letter.Reason)
		if letter.Dropped() {
			why = reason(LetterDropped, "its dead letter was dropped, so it is not tried again until `tidelta dead retry`: %s", letter.Reason)
		}
		entry.Reasons = append(entry.Reasons, why.detailed("dead letter #%d", letter.Number))
	} else if !errors.Is(err, sql.ErrNotFound) {
		return err
	}
	// The changes are looked for before the index is read, so that one which lands meanwhile is not taken for unreported.
	waiting, err := e.waiting(ctx, f)
	if err != nil {
		return err
	}
	entry.Reasons = append(entry.Reasons, waiting...)
	for i := range f.stores {
		store := e.inStore(f, &f.stores[i])
		if err := e.compare(ctx, f, &store); err != nil {
			return err
		}
		if err := e.compareMenus(ctx, f, &f.stores[i], &store); err != nil {
			return err
		}
		store.URLs, store.Contract = e.compareURLs(ctx, f, store.ID), f.contracts[store.ID]
		excuseBrake(entry.Reasons, store)
		entry.Stores = append(entry.Stores, store)
	}
	entry.Identifier, entry.Name = f.Name, f.names[f.Kind][f.ID] // compare takes a deleted thing's names from search
	entry.Verdict = judge(e.Report, entry, e.engineErr)
	if f.Kind == index.Category {
		e.Categories = append(e.Categories, entry)
	} else {
		e.Entries = append(e.Entries, entry)
	}
	return nil
}

func (e *explainer) read(ctx context.Context, snap *sql.Snapshot, f *facts) (err error) {
	f.now = snap.Now
	if f.stores, err = e.Builder.Stores(ctx, snap); err != nil {
		return err
	}
	if f.stores, err = index.Choose(f.stores, e.chosen); err != nil {
		return err
	}
	if f.targets, err = state.Targets(ctx, snap); err != nil {
		return err
	}
	var defaults []int64
	for _, store := range f.stores {
		defaults = append(defaults, store.DefaultContract)
	}
	contracts, err := shop.ReadContracts(ctx, snap, f.stores, defaults)
	if err != nil {
		return err
	}
	f.standard = transforms.NewContracts(contracts)
	read := e.readEntry
	if f.Kind == index.Category {
		read = e.readCategory
	}
	if err := read(ctx, snap, f); err != nil {
		return err
	}
	if err := f.readNames(ctx, snap); err != nil {
		return err
	}
	if err := e.readContract(ctx, snap, f); err != nil {
		return err
	}
	batch, err := e.Builder.Read(ctx, snap, f.Kind, f.stores, []int64{f.ID})
	if err != nil {
		return err
	}
	return batch.Each(func(d index.Document) error {
		d.Body = bytes.Clone(d.Body)
		f.built[d.Store] = append(f.built[d.Store], d)
		return nil
	})
}

// inStore says what the database makes of the thing in one store.
func (e *explainer) inStore(f *facts, store *transforms.Store) Store {
	s := Store{
		ID: store.ID, Identifier: store.Identifier, Alias: index.KeyOf(f.Kind, store.ID).Alias(e.Env),
		Reasons: []Reason{}, Offers: []Offer{}, Documents: []Document{},
	}
	if f.ownership != nil && !(transforms.Ownership{Owners: f.ownership.Owners}).LiveIn(store) {
		s.Reasons = append(s.Reasons, reason(OffStorePath, "it belongs to %s, whose catalog data this store does not use", f.names.list(index.Store, f.ownership.Owners)).
			detailed("%s has the stores %v, and this store's path is %v", f.tables().owners, f.ownership.Owners, store.Path))
		s.unrelated = !slices.ContainsFunc(store.Catalogs, func(c transforms.Catalog) bool { return slices.Contains(f.catalogs, c.ID) })
	}
	if len(f.built[store.ID]) == 0 {
		s.Reasons = append(s.Reasons, reason(NoViews, "the store has no catalog or no language").detailed("STORECAT, STORELANG"))
		return s
	}
	live, views := f.ownership != nil && f.ownership.LiveIn(store), e.Builder.Views(store)
	if live && f.Kind != index.Category {
		s.Offers = f.judgeOffers(views[0])
	}
	for key, built := range f.built[store.ID] {
		view, at := views[key/len(store.Catalogs)], key%len(store.Catalogs)
		catalog := store.Catalogs[at]
		d := Document{
			ID: built.ID, Language: view.Language.ID, Locale: view.Language.Locale, Catalog: catalog.ID, CatalogIdentifier: catalog.Identifier,
			CatalogName: cmp.Or(f.names[index.Catalog][catalog.ID], catalog.Identifier), DefaultCatalog: catalog.ID == store.DefaultCatalog,
			Reasons: []Reason{}, Prices: []Price{}, Differences: []Difference{},
		}
		switch {
		case !live:
		case built.Err != nil:
			d.Reasons = append(d.Reasons, reason(Unbuildable, "it cannot be built: %v", built.Err))
		case f.Kind == index.Category:
			f.describeCategory(&d, view, f.categories.Trees(store)[at], built)
		default:
			f.describeEntry(&d, view, f.products.Trees(store)[at], built, s.Offers)
		}
		s.Documents = append(s.Documents, d)
	}
	return s
}
