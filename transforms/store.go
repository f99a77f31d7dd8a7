package transforms

import (
	"cmp"
	"slices"
)

// Store is an indexed store, with the facts that decide which catalog data it sees.
type Store struct {
	ID         int64
	Identifier string
	Path       []int64    // the stores whose data this store uses: itself, related stores nearest first, and store 0
	Languages  []Language // sorted by id
	Catalogs   []Catalog  // sorted by id

	Alternatives map[int64][]int64 // the fallback languages of each language, in order
	locales      map[int64]string  // by language id, for every language in Languages or Alternatives
	Suppliers    []int64           // the other stores whose stock this store sells
	Centres      []int64           // the fulfilment centres that this store ships from, sorted; empty means any

	// Each of these fields has its zero value if the store has no such default.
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

// Catalog is a catalog that a store uses. It may belong to any store on the store path.
type Catalog struct {
	ID         int64
	Identifier string
	Master     bool
}

// StoreRows has the rows that describe all stores.
type StoreRows struct {
	Stores       []StoreRow         // sorted by id
	Relations    []StoreRelationRow // sorted by sequence
	Languages    []StoreLanguageRow // sorted by language
	Catalogs     []StoreCatalogRow  // sorted by catalog
	Defaults     []StoreRelationRow // each store's default catalog
	Suppliers    []StoreRelationRow
	Centres      []StoreRelationRow // sorted by centre
	Alternatives []AlternativeRow   // sorted by sequence
}

// StoreRow is a row of STORE. Deleted stores are left out, and so are asset stores, which only supply data to other stores.
type StoreRow struct {
	ID, Language, Contract int64
	Identifier, Currency   string
}

// StoreRelationRow relates a store to another store, a catalog or a fulfilment centre.
type StoreRelationRow struct{ Store, Related int64 }

func relatedByStore(rows []StoreRelationRow) map[int64][]int64 {
	related := map[int64][]int64{}
	for _, row := range rows {
		related[row.Store] = append(related[row.Store], row.Related)
	}
	return related
}

// AlternativeRow is a row of LANGPAIR.
type AlternativeRow struct {
	Store, Language, Alternative int64
	Locale                       string // the locale of Alternative
}

// everyStore is the id that stands for all stores.
const everyStore = 0

// StoreLanguageRow is one of a store's supported languages, or its default language.
type StoreLanguageRow struct {
	Store int64
	Language
}

// StoreCatalogRow is a row of STORECAT.
type StoreCatalogRow struct {
	Store int64
	Catalog
}

// Stores works out each store's path, languages, catalogs and defaults.
func Stores(rows StoreRows) []Store {
	relations, defaults := relatedByStore(rows.Relations), relatedByStore(rows.Defaults)
	suppliers, centres := relatedByStore(rows.Suppliers), relatedByStore(rows.Centres)
	languages := groupBy(rows.Languages, func(r StoreLanguageRow) int64 { return r.Store })
	catalogs := groupBy(rows.Catalogs, func(r StoreCatalogRow) int64 { return r.Store })
	alternatives := groupBy(rows.Alternatives, func(r AlternativeRow) int64 { return r.Store })

	return mapSlice(rows.Stores, func(row StoreRow) Store {
		store := Store{
			ID: row.ID, Identifier: row.Identifier, Alternatives: map[int64][]int64{}, locales: map[int64]string{},
			DefaultLanguage: row.Language, DefaultContract: row.Contract, DefaultCurrency: row.Currency,
			Suppliers: suppliers[row.ID], Centres: centres[row.ID],
		}
		store.Path = AppendNew([]int64{row.ID}, relations[row.ID]...)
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
		store.Path = AppendNew(store.Path, everyStore) // added only now, so that store 0's catalogs are left out
		for _, pair := range alternatives[row.ID] {
			store.Alternatives[pair.Language] = append(store.Alternatives[pair.Language], pair.Alternative)
			store.locales[pair.Alternative] = pair.Locale
		}
		return store
	})
}

func (s *Store) addCatalog(catalog Catalog) {
	at, known := slices.BinarySearchFunc(s.Catalogs, catalog, func(a, b Catalog) int { return cmp.Compare(a.ID, b.ID) })
	if !known {
		s.Catalogs = slices.Insert(s.Catalogs, at, catalog)
	} else if catalog.Master {
		s.Catalogs[at].Master = true
	}
}

func defaultCatalog(path []int64, defaults map[int64][]int64, catalogs map[int64][]StoreCatalogRow) int64 {
	for _, store := range path {
		if chosen := defaults[store]; len(chosen) > 0 {
			return chosen[0]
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
func (s *Store) MasterCatalogs() (ids []int64) {
	for _, catalog := range s.Catalogs {
		if catalog.Master {
			ids = append(ids, catalog.ID)
		}
	}
	return ids
}

func (s *Store) uses(store int64) bool { return slices.Contains(s.Path, store) }

// Ownership says which stores own an entry or a category, and whether it is marked for delete.
type Ownership struct {
	Deleted bool
	Owners  []int64
}

// LiveIn reports whether the entry or category exists for the store. It must not be deleted. If it has owners, one must be on
// the store path.
func (o Ownership) LiveIn(store *Store) bool {
	return !o.Deleted && (len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, store.uses))
}

// The nearest function walks a store path in order, and returns the first row that matches a store. It returns nil if none does.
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
