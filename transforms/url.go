package transforms

import (
	"cmp"
	"math"
	"slices"
)

// These values of SEOURL.TOKENNAME say whether a URL leads to an entry, a category or a static page.
const (
	ProductToken    = "ProductToken"
	CategoryToken   = "CategoryToken"
	StaticPageToken = "StaticPagesToken"
)

// URLRows is what URL documents are built from.
type URLRows struct {
	// Keywords has the batch's keywords, their redirect targets, and all keywords with the same text or SEOURL row.
	Keywords   []KeywordRow
	Redirects  []RedirectRow      // sorted by id
	PageStores []StoreRelationRow // sorted by sequence
	StoreNames []NameRow

	// Catalog has the entries and categories that the keywords lead to, plus their parent products and ancestor categories.
	Catalog     ProductRows
	Children    []LinkRow
	StaticPages []StaticPageRow

	Definitions []PageDefinitionRow // sorted by the id of their SEOPAGEDEFOVR row
	Texts       []PageTextRow
}

// KeywordRow is a row of SEOURLKEYWORD. Token and Value come from its SEOURL row, and say which page the keyword leads to.
type KeywordRow struct {
	ID, URL, Language, Store int64
	Keyword                  string
	Status                   *int64
	Token, Value             string
	TokenID                  *int64 // Value as a number; nil if Value is not an id
}

func (k *KeywordRow) active() bool { return orZero(k.Status) == 1 }

// RedirectRow is a row of SEOREDIRECT.
type RedirectRow struct{ Source, Target int64 }

// StaticPageRow is a row of PLPAGE.
type StaticPageRow struct {
	ID   int64
	Name string
}

// URLDocument says which page an SEO URL keyword leads to, in one store and language.
type URLDocument struct {
	ID struct {
		ID
		URL string `json:"url"`
	} `json:"id"`
	Identifier struct {
		Identifier
		URL string `json:"url"`
	} `json:"identifier"`
	Workspace string `json:"workspace_name"`
	Status    *int64 `json:"status,omitempty"`
	Token     Token  `json:"token"`
	Redirect  string `json:"redirect,omitempty"`
	Page      Page   `json:"page"`
}

// Token names the entry, category or static page behind a URL.
type Token struct {
	Name       string `json:"name"`
	ID         string `json:"id,omitempty"`
	Identifier string `json:"identifier,omitempty"`
}

// URLs has look-up maps of a batch's URL rows, which all stores share.
type URLs struct {
	pageStores  []StoreRelationRow
	products    *Products
	keywords    map[int64]*KeywordRow
	ofURL       map[int64][]KeywordRow // keyed by SEOURL_ID
	withText    map[string][]KeywordRow
	redirects   map[int64]*RedirectRow // keyed by source keyword; of several redirects, the highest id wins
	children    map[int64][]LinkRow
	staticPages map[int64]*StaticPageRow
	definitions map[string][]PageDefinitionRow // keyed by PageDefinitionRow.Object
	texts       translations[int64, PageTextRow]
	storeNames  translations[int64, NameRow]
}

// NewURLs indexes the rows.
func NewURLs(rows *URLRows) *URLs {
	return &URLs{
		pageStores:  rows.PageStores,
		products:    NewProducts(&rows.Catalog),
		keywords:    indexBy(rows.Keywords, func(r KeywordRow) int64 { return r.ID }),
		ofURL:       groupBy(rows.Keywords, func(r KeywordRow) int64 { return r.URL }),
		withText:    groupBy(rows.Keywords, func(r KeywordRow) string { return r.Keyword }),
		redirects:   indexBy(rows.Redirects, func(r RedirectRow) int64 { return r.Source }),
		children:    groupBy(rows.Children, func(r LinkRow) int64 { return *r.Parent }),
		staticPages: indexBy(rows.StaticPages, func(r StaticPageRow) int64 { return r.ID }),
		definitions: groupBy(rows.Definitions, func(r PageDefinitionRow) string { return r.Object }),
		texts:       translate(rows.Texts),
		storeNames:  translate(rows.StoreNames),
	}
}

// PagePath lists the stores whose static pages this store shows, in order of priority: the store itself, the stores
// related to it by STOREREL rows of type -11, then store 0.
func (s *Store) PagePath(relations []StoreRelationRow) []int64 {
	path := []int64{s.ID}
	for _, r := range relations {
		if r.Store == s.ID && r.Related != everyStore {
			path = AppendNew(path, r.Related)
		}
	}
	return append(path, everyStore)
}

// StoreURLs builds one store's URL documents.
type StoreURLs struct {
	*URLs
	store          *Store
	pagePath       []int64
	definitionPath []int64
	trees          []*Tree // the default catalog's tree comes first
	winners        map[Translation[string]]*KeywordRow
}

// In returns the builder of one store's URL documents.
func (u *URLs) In(store *Store) *StoreURLs {
	s := &StoreURLs{
		URLs: u, store: store, pagePath: store.PagePath(u.pageStores), trees: u.products.Trees(store),
		winners: map[Translation[string]]*KeywordRow{},
	}
	s.definitionPath = slices.DeleteFunc(slices.Concat(store.Path, s.pagePath), func(id int64) bool { return id == everyStore })
	s.definitionPath = append(s.definitionPath, everyStore)
	if at := slices.IndexFunc(s.trees, func(t *Tree) bool { return t.Catalog.ID == store.DefaultCatalog }); at > 0 {
		s.trees = slices.Concat(s.trees[at:at+1], s.trees[:at], s.trees[at+1:])
	}
	return s
}

// nearness ranks the store that owns the keyword by its position in Store.Path, or in pagePath for a static page.
// The lowest rank wins. It returns -1 if this store does not use the owner's data.
func (s *StoreURLs) nearness(k *KeywordRow) int {
	switch {
	case k.Store == everyStore:
		return math.MaxInt // store 0 is shared by all stores, and always ranks last
	case k.Token == StaticPageToken:
		return slices.Index(s.pagePath, k.Store)
	}
	return slices.Index(s.store.Path, k.Store)
}

// The counts method reports whether the store can use the keyword. The keyword, and any entry or category that it leads to,
// must be visible to the store. That entry or category must not be marked for delete.
func (s *StoreURLs) counts(k *KeywordRow) bool {
	switch {
	case k == nil || k.Keyword == "" || s.nearness(k) < 0:
		return false
	case k.Token == ProductToken:
		return k.TokenID != nil && s.products.Live(s.store, *k.TokenID) != nil
	case k.Token == CategoryToken:
		return k.TokenID != nil && s.products.live(s.store, *k.TokenID)
	}
	return true
}

// The offers method reports whether the keyword applies in a language. A keyword in the store's default language also
// applies in another language, if its URL has no active keyword in that other language.
func (s *StoreURLs) offers(k *KeywordRow, language int64) bool {
	if k.Language == language {
		return s.counts(k)
	}
	hasOwn := func(own KeywordRow) bool { return own.Language == language && own.active() && s.counts(&own) }
	return k.Language == s.store.DefaultLanguage && s.counts(k) && !slices.ContainsFunc(s.ofURL[k.URL], hasOwn)
}

// Winner picks one of the keywords that have the same text as the keyword with this id, because a text gets only one document.
// It returns nil if the given keyword does not apply in the view's store and language.
func (s *StoreURLs) Winner(v View, id int64) *KeywordRow {
	k := s.keywords[id]
	if k == nil || !s.offers(k, v.Language.ID) {
		return nil
	}
	text := Translation[string]{k.Keyword, v.Language.ID}
	if s.winners[text] == nil {
		for i := range s.withText[k.Keyword] {
			if rival := &s.withText[k.Keyword][i]; s.offers(rival, v.Language.ID) && s.beats(rival, k) {
				k = rival
			}
		}
		s.winners[text] = k
	}
	return s.winners[text]
}

func (s *StoreURLs) beats(a, b *KeywordRow) bool {
	if a.active() != b.active() {
		return a.active()
	}
	return cmp.Or(cmp.Compare(s.nearness(a), s.nearness(b)), cmp.Compare(a.ID, b.ID)) < 0
}

// Document builds a keyword's document. It returns nil if Winner does not pick this keyword.
func (s *StoreURLs) Document(v View, id int64) (*URLDocument, error) {
	k := s.Winner(v, id)
	if k == nil || k.ID != id {
		return nil, nil
	}
	subject, err := s.subjectOf(v, k)
	if err != nil {
		return nil, err
	}
	d := &URLDocument{
		Workspace: baseWorkspace, Status: k.Status, Token: Token{k.Token, k.Value, subject.identifier},
		Redirect: s.redirect(k), Page: s.page(v, subject),
	}
	d.ID.ID, d.ID.URL = v.id, formatID(id)
	d.Identifier.Identifier, d.Identifier.URL = v.identifier("url"), k.Keyword
	return d, nil
}

// redirect returns the last keyword in a chain of redirects, or "" if the chain loops or leads to no page.
func (s *StoreURLs) redirect(from *KeywordRow) string {
	at := from.ID
	for steps := 0; s.redirects[at] != nil; steps++ {
		if steps > len(s.redirects) {
			return ""
		}
		at = s.redirects[at].Target
	}
	if end := s.keywords[at]; s.counts(end) && end.Keyword != from.Keyword {
		return end.Keyword
	}
	return ""
}
