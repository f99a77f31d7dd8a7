// Package explain says whether shoppers can see an entry or a category and, if not, why. Every fact comes
// from the code that builds documents.
//
//	explain.go  find.go       the steps, and the look-up of what a person typed
//	entry.go  category.go     what the database says, for each store, language and catalog
//	offers.go  contract.go  urls.go  menu.go  an entry's offers, contract and URLs, and a category's menu
//	index.go  differences.go  how the index differs from the database
//	waiting.go                the changes under way, and what blocks them
//	verdict.go  places.go     the verdict
//	report.go  names.go  text.go  the report, as JSON and for a terminal
package explain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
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
	askTimeout   = 3 * time.Second // keeps a report quick when Kafka or the engine is down
	maxExplained = 5               // the most entries and categories to explain; low, since their documents must be built
)

// Sources has the clients and settings that a report needs.
type Sources struct {
	Env      string
	DB       *sql.DB
	Kafka    *producer.Producer
	Engine   *search.Client
	Builder  *index.Builder
	Contract int64 // the id given with `tidelta explain --contract`, or 0
}

// Entry explains each entry or category whose part number, identifier, name or id equals `text`. If no stores are given, it looks
// in all of them. A failure of Kafka or the engine only adds a warning.
func Entry(ctx context.Context, from Sources, text string, stores ...int64) (Report, error) {
	e := explainer{Sources: from, storeIDs: stores, storefront: query.New(from.Engine, from.Env)}
	e.Report = Report{SKU: text, Reasons: Reasons{}, Entries: []CatalogEntry{}, Categories: []CatalogEntry{}, Others: []shop.Match{}, Warnings: []string{}}
	installation, err := state.ReadInstallation(ctx, e.DB, e.Env)
	if err != nil {
		return e.Report, err
	}
	e.Now, err = e.DB.Now(ctx)
	if err != nil {
		return e.Report, err
	}
	things, err := e.find(ctx, text)
	if err != nil {
		return e.Report, err
	}
	if len(things) == 0 {
		e.Reasons = slices.Insert(e.Reasons, 0, Reason{Code: NoSuchPartNumber, Text: "no entry or category has this name, part number or id"})
	}
	if installation.Paused() {
		e.Reasons.add(Paused, "indexing is paused since %s, until `tidelta resume`", moment(*installation.PausedAt))
	}
	mirror, err := mirrordb.ReadStatus(ctx, e.DB)
	if err != nil {
		return e.Report, err
	}
	if mirror != nil {
		for _, problem := range mirror.Problems {
			e.Reasons.add(MirrorBehind, "%s", problem)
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

// moment formats a time for a message. The console recognizes this format, and converts the time to the reader's zone.
func moment(t time.Time) string { return t.UTC().Format(time.RFC3339) }

type explainer struct {
	Sources
	Report
	storeIDs   []int64 // nil means every store
	storefront *query.Service

	aliased   map[string][]string // the indexes behind each alias; nil until read
	engineErr error               // the engine's first failure, after which the engine is not called again
}

func (e *explainer) warn(err error) {
	if !slices.Contains(e.Warnings, err.Error()) {
		e.Warnings = append(e.Warnings, err.Error())
	}
}

func (e *explainer) askEngine(ctx context.Context, call func(context.Context) error) bool {
	if e.engineErr != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	e.engineErr = call(ctx)
	if e.engineErr != nil {
		e.warn(e.engineErr)
	}
	return e.engineErr == nil
}

// facts has what one snapshot of the database says about an entry or a category.
type facts struct {
	state.Thing
	now              time.Time
	stores           []transforms.Store
	targets          []state.Target
	built            map[int64][]index.Document // documents built from the snapshot, by store id; sorted by language, then catalog
	names            names
	defaultContracts *transforms.Contracts

	ownership *transforms.Ownership // nil if the row has been deleted
	catalogs  []int64               // the catalogs that the entry or category is placed in
	hierarchy transforms.HierarchyRows

	categories *transforms.Categories // nil for an entry

	// The fields below are empty for a category.
	rows      *transforms.ProductRows
	products  *transforms.Products
	offers    []shop.AnyOffer
	urls      map[int64][]URL     // by store id
	contracts map[int64]*Contract // by store id
}

func (e *explainer) explain(ctx context.Context, thing state.Thing) error {
	f := &facts{Thing: thing, built: map[int64][]index.Document{}, rows: &transforms.ProductRows{}}
	if err := e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error { return e.read(ctx, snap, f) }); err != nil {
		return err
	}
	entry := CatalogEntry{
		Match: shop.Match{Kind: f.Kind, ID: f.ID},
		Type:  cmp.Or(index.Of(f.Kind).Noun, string(f.Kind)), Reasons: Reasons{}, Stores: []Store{},
	}
	if row := f.row(f.ID); row != nil {
		entry.Type = row.Type()
	}
	switch {
	case f.ownership == nil:
		entry.Reasons.add(Deleted, "it has been deleted").detail("no row in %s", ownTable[f.Kind])
	case f.ownership.Deleted:
		entry.Reasons.add(MarkedForDelete, "it is marked for delete").detail("%s.MARKFORDELETE", ownTable[f.Kind])
	}
	if letter, err := state.DeadLetterOf(ctx, e.DB, f.Kind, f.ID); err == nil {
		entry.DeadLetter = &letter
		code, text := DeadLettered, letter.Reason
		if letter.Dropped() {
			code, text = LetterDropped, "its dead letter was dropped, so it is not tried again until `tidelta dead retry`: "+text
		}
		entry.Reasons.add(code, "%s", text).detail("dead letter #%d", letter.Number)
	} else if !errors.Is(err, sql.ErrNotFound) {
		return err
	}
	// Look for queued changes first, and read the index second. In the other order, a change that is indexed between the two
	// reads would appear in neither, and would seem never to have been reported.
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
		store.URLs = e.compareURLs(ctx, f, store.ID)
		store.Contract = f.contracts[store.ID]
		excuseBrake(entry.Reasons, store)
		entry.Stores = append(entry.Stores, store)
	}
	// Set the names last, since e.compare may find a deleted entry's names in the index.
	entry.Identifier, entry.Name = f.Name, f.names[f.Kind][f.ID]
	entry.Verdict = judge(e.Report, entry, e.engineErr)
	if f.Kind == index.Category {
		e.Categories = append(e.Categories, entry)
	} else {
		e.Entries = append(e.Entries, entry)
	}
	return nil
}

func (e *explainer) read(ctx context.Context, snap *sql.Snapshot, f *facts) error {
	f.now = snap.Now
	indexed, err := e.Builder.Stores(ctx, snap)
	if err != nil {
		return err
	}
	f.stores, err = index.Choose(indexed, e.storeIDs)
	if err != nil {
		return err
	}
	f.targets, err = state.Targets(ctx, snap)
	if err != nil {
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
	f.defaultContracts = transforms.NewContracts(contracts)
	read := e.readEntry
	if f.Kind == index.Category {
		read = e.readCategory
	}
	for _, step := range []func(context.Context, *sql.Snapshot, *facts) error{read, readNames, e.readContract} {
		if err := step(ctx, snap, f); err != nil {
			return err
		}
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

// inStore describes the entry or category in one store, without reading the index.
func (e *explainer) inStore(f *facts, store *transforms.Store) Store {
	s := Store{
		ID: store.ID, Identifier: store.Identifier, Alias: index.KeyOf(f.Kind, store.ID).Alias(e.Env),
		Reasons: Reasons{}, Offers: []Offer{}, Documents: []Document{},
	}
	if f.ownership != nil && !(transforms.Ownership{Owners: f.ownership.Owners}).LiveIn(store) {
		s.Reasons.add(OffStorePath, "it belongs to %s, whose catalog data this store does not use", f.names.list(index.Store, f.ownership.Owners)).
			detail("%s has the stores %v, and this store's path is %v", ownersTable[f.Kind], f.ownership.Owners, store.Path)
		s.unrelated = !slices.ContainsFunc(store.Catalogs, func(c transforms.Catalog) bool { return slices.Contains(f.catalogs, c.ID) })
	}
	if len(f.built[store.ID]) == 0 {
		s.Reasons.add(NoViews, "the store has no catalog or no language").detail("STORECAT, STORELANG")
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
			Reasons: Reasons{}, Prices: []Price{}, Differences: []Difference{},
		}
		switch {
		case !live:
		case built.Err != nil:
			d.Reasons.add(Unbuildable, "it cannot be built: %v", built.Err)
		case f.Kind == index.Category:
			f.describeCategory(&d, view, f.categories.Trees(store)[at], built)
		default:
			f.describeEntry(&d, view, f.products.Trees(store)[at], built, s.Offers)
		}
		s.Documents = append(s.Documents, d)
	}
	return s
}
