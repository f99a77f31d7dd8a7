package transforms

import (
	"cmp"
	"slices"
)

// Store is an indexed store, with what decides its view of the shared catalog data.
type Store struct {
	ID         int64
	Identifier string
	Path       []int64    // the stores whose data it uses: itself, the others by nearness, and store 0
	Languages  []Language // by id
	Catalogs   []Catalog  // by id

	Alternatives map[int64][]int64 // by language, those that stand in for it, in order
	locales      map[int64]string  // of its languages and their alternatives
	Suppliers    []int64           // the stores whose stock it sells besides its own
	Centres      []int64           // those that it ships from, by id; none: any

	// A default that the store does not have is zero.
	DefaultLanguage int64
	DefaultCatalog  int64
	DefaultContract int64
	DefaultCurrency string
}

// Language is a language that a store is indexed in.
type Language struct {
	ID     int64
	Locale string
}

// Catalog is a catalog of a store on the path.
type Catalog struct {
	ID         int64
	Identifier string
	Master     bool
}

// StoreRows is what Stores needs.
type StoreRows struct {
	Stores       []StoreRow         // by id
	Relations    []StoreRelationRow // by sequence
	Languages    []StoreLanguageRow // by language
	Catalogs     []StoreCatalogRow  // by catalog
	Defaults     []DefaultCatalogRow
	Suppliers    []StoreRelationRow
	Centres      []StoreCentreRow // by centre
	Alternatives []AlternativeRow // by sequence
}

// StoreRow is a store that is neither deleted nor an asset store.
type StoreRow struct {
	ID, Language, Contract int64
	Identifier, Currency   string
}

// StoreRelationRow says that Store uses the catalog data, or the stock, of Related.
type StoreRelationRow struct{ Store, Related int64 }

// StoreCentreRow is a row of SHPARRANGE.
type StoreCentreRow struct{ Store, Centre int64 }

// AlternativeRow is a row of LANGPAIR.
type AlternativeRow struct {
	Store, Language, Alternative int64
	Locale                       string // of the alternative
}

// everyStore is the id that stands for all stores.
const everyStore = 0

// StoreLanguageRow is a supported or the default language of a store.
type StoreLanguageRow struct {
	Store int64
	Language
}

// StoreCatalogRow is a row of STORECAT.
type StoreCatalogRow struct {
	Store int64
	Catalog
}

// DefaultCatalogRow is a row of STOREDEFCAT.
type DefaultCatalogRow struct{ Store, Catalog int64 }

// Stores works out each store's path, languages, catalogs and defaults.
func Stores(rows StoreRows) []Store {
	relations := groupBy(rows.Relations, func(r StoreRelationRow) int64 { return r.Store })
	languages := groupBy(rows.Languages, func(r StoreLanguageRow) int64 { return r.Store })
	catalogs := groupBy(rows.Catalogs, func(r StoreCatalogRow) int64 { return r.Store })
	defaults := groupBy(rows.Defaults, func(r DefaultCatalogRow) int64 { return r.Store })
	suppliers := groupBy(rows.Suppliers, func(r StoreRelationRow) int64 { return r.Store })
	centres := groupBy(rows.Centres, func(r StoreCentreRow) int64 { return r.Store })
	alternatives := groupBy(rows.Alternatives, func(r AlternativeRow) int64 { return r.Store })

	stores := make([]Store, len(rows.Stores))
	for i, row := range rows.Stores {
		store := Store{
			ID: row.ID, Identifier: row.Identifier, Path: []int64{row.ID}, Alternatives: map[int64][]int64{}, locales: map[int64]string{},
			DefaultLanguage: row.Language, DefaultContract: row.Contract, DefaultCurrency: row.Currency,
		}
		for _, relation := range relations[row.ID] {
			if !store.uses(relation.Related) {
				store.Path = append(store.Path, relation.Related)
			}
		}
		for _, language := range languages[row.ID] {
			store.Languages = append(store.Languages, language.Language)
			store.locales[language.ID] = language.Locale
		}
		for _, owner := range store.Path {
			for _, catalog := range catalogs[owner] {
				store.addCatalog(catalog.Catalog)
			}
		}
		store.DefaultCatalog = defaultCatalog(store.Path, defaults, catalogs)
		if !store.uses(everyStore) { // store 0 is added last, so that its catalogs do not count
			store.Path = append(store.Path, everyStore)
		}
		for _, supplier := range suppliers[row.ID] {
			store.Suppliers = append(store.Suppliers, supplier.Related)
		}
		for _, centre := range centres[row.ID] {
			store.Centres = append(store.Centres, centre.Centre)
		}
		for _, pair := range alternatives[row.ID] {
			store.Alternatives[pair.Language] = append(store.Alternatives[pair.Language], pair.Alternative)
			store.locales[pair.Alternative] = pair.Locale
		}
		stores[i] = store
	}
	return stores
}

func (s *Store) addCatalog(catalog Catalog) {
	at, known := slices.BinarySearchFunc(s.Catalogs, catalog, func(a, b Catalog) int { return cmp.Compare(a.ID, b.ID) })
	if !known {
		s.Catalogs = slices.Insert(s.Catalogs, at, catalog)
	} else if catalog.Master {
		s.Catalogs[at].Master = true
	}
}

// defaultCatalog is the nearest one that a store has chosen, else the nearest master catalog.
func defaultCatalog(path []int64, defaults map[int64][]DefaultCatalogRow, catalogs map[int64][]StoreCatalogRow) int64 {
	for _, store := range path {
		if chosen := defaults[store]; len(chosen) > 0 {
			return chosen[0].Catalog
		}
	}
	for _, store := range path {
		for _, catalog := range catalogs[store] {
			if catalog.Master {
				return catalog.ID
			}
		}
	}
	return 0
}

// Catalog finds one of the store's catalogs.
func (s *Store) Catalog(id int64) (Catalog, bool) {
	at := slices.IndexFunc(s.Catalogs, func(c Catalog) bool { return c.ID == id })
	if at < 0 {
		return Catalog{}, false
	}
	return s.Catalogs[at], true
}

// MasterCatalogs lists the ids of the store's master catalogs.
func (s *Store) MasterCatalogs() []int64 {
	var ids []int64
	for _, catalog := range s.Catalogs {
		if catalog.Master {
			ids = append(ids, catalog.ID)
		}
	}
	return ids
}

// uses reports whether another store is on the path.
func (s *Store) uses(store int64) bool { return slices.Contains(s.Path, store) }

// Ownership decides in which stores an entry or a category is live.
type Ownership struct {
	Deleted bool
	Owners  []int64
}

// LiveIn reports whether the store may show the thing. One that has no owner belongs to all.
func (o Ownership) LiveIn(store *Store) bool {
	return !o.Deleted && (len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, store.uses))
}

// nearest returns the first row of the earliest store in path that has one, or nil.
func nearest[T any](path []int64, rows []T, matches func(row *T, store int64) bool) *T {
	for _, store := range path {
		for i := range rows {
			if matches(&rows[i], store) {
				return &rows[i]
			}
		}
	}
	return nil
}
