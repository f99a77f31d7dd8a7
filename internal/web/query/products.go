package query

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"tidelta/internal/index"
	"tidelta/internal/search"
)

// Products is the response of /api/v2/products.
type Products struct {
	Total       int          `json:"total"`
	Contents    []Entry      `json:"contents"`
	Facets      []Facet      `json:"facets"`
	Breadcrumbs []Breadcrumb `json:"breadCrumbTrailEntryView"`
	MetaData    struct {
		Price    string `json:"price"`
		Redirect string `json:"redirect,omitempty"`
		// Approximate is set if no family matched the words exactly as typed, so the results are only near matches.
		Approximate string `json:"approximate,omitempty"`
	} `json:"metaData"`
}

func newProducts() Products {
	p := Products{Contents: []Entry{}, Facets: []Facet{}, Breadcrumbs: []Breadcrumb{}}
	p.MetaData.Price = "1"
	return p
}

// These are the values of orderBy.
const (
	byRelevance = iota
	byBrand
	byName
	byPriceUp
	byPriceDown
)

// searchRequest is a request for a category's page, a text search, or both.
type searchRequest struct {
	text                 shopperText
	category, location   string
	minPrice, maxPrice   string
	inStock              bool
	choices              []choice
	facetLimits          map[string]int
	limit, offset, order int
	rowsOnly             bool // return only the search results, without facets
}

// Products answers /api/v2/products.
func (s *Service) Products(ctx context.Context, values url.Values) (ProductsReply, error) {
	p := &params{values: values}
	if ids, partNumbers := p.ids("id"), p.texts("partNumber"); len(ids)+len(partNumbers) > 0 {
		return answer(ctx, s, p, func(sc *scope) (ProductsReply, error) { return sc.details(ctx, ids, partNumbers) })
	}
	r := readSearchRequest(p)
	products, err := answer(ctx, s, p, func(sc *scope) (Products, error) { return sc.searchProducts(ctx, r) })
	return ProductsReply{products: products}, err
}

func readSearchRequest(p *params) searchRequest {
	r := searchRequest{
		text: readText(p, "searchTerm"), category: p.id("categoryId"), location: p.id("physicalStoreId"), inStock: p.flag("inStock"),
		minPrice: p.amount("minPrice"), maxPrice: p.amount("maxPrice"), choices: readChoices(p), facetLimits: readFacetLimits(p),
		limit: p.number("limit", defaultLimit, maxLimit), order: p.number("orderBy", byRelevance, byPriceDown),
	}
	r.offset = p.number("offset", 0, maxWindow-r.limit)
	if r.text.typed == "" && r.category == "" {
		p.refuse("searchTerm", "is required, or else categoryId, id or partNumber")
	}
	return r
}

const (
	usualRow    = 24 << 10 // estimated bytes of memory for one search result
	wordQuery   = 64 << 10 // estimated bytes of memory for one word's query clauses, with its synonyms and other spellings
	choiceQuery = 2 << 10  // estimated bytes of memory for one chosen facet value's query clause, without the value's text
)

// reserve sets aside memory for the request's query and results. Each chosen facet value is counted several times, because its
// filter is repeated in the aggregations of the other facets.
func (r searchRequest) reserve(ctx context.Context) error {
	choices := 0
	for _, c := range r.choices {
		choices += choiceQuery + decodedSize*len(c.value)
	}
	if err := take(ctx, wordQuery*len(r.text.words)+choices*(len(r.chosenKeys())+2)); err != nil {
		return err
	}
	return expect(ctx, "limit", usualRow*r.limit)
}

// productSearch answers a searchRequest in two round trips to the engine. The first reads the category, the synonyms and the
// physical store. The second runs the search.
type productSearch struct {
	*scope
	searchRequest

	categories []categoryDocument // the requested category; empty if it is hidden or does not exist
	locations  []locationDocument
	synonyms   []synonymDocument
	anyMatch   bool     // some family matches the words exactly as typed, or nothing was typed
	facetKeys  []string // the facets that occur in the families that match the typed words
	hasEntries bool     // the category has a visible entry; under a catalog filter, a category with none is hidden
}

type locationDocument struct {
	Centres []string `json:"centres"`
}

type page struct {
	total  int
	rows   []entryDocument
	counts map[string]facetCounts
}

func (sc *scope) searchProducts(ctx context.Context, r searchRequest) (Products, error) {
	ps, reply := &productSearch{scope: sc, searchRequest: r}, newProducts()
	if err := r.reserve(ctx); err != nil {
		return reply, err
	}
	if err := ps.prepare(ctx); err != nil || ps.category != "" && len(ps.categories) == 0 {
		return reply, err
	}

	wanted := expand(ps.text, ps.synonyms, ps.textLanguages[0])
	var exact, forgiving page
	var ancestors []categoryDocument
	var attributes []attributeDocument
	var questions []question
	if ps.anyMatch || wanted.widened {
		questions = append(questions, ps.search(ps.matching(wanted, false), &exact))
	}
	if !ps.anyMatch {
		questions = append(questions, ps.search(ps.matching(wanted, true), &forgiving))
	}
	if !ps.rowsOnly {
		questions = append(questions, ps.findFacets(ps.anyMatch && !wanted.widened, &attributes))
	}
	for _, category := range ps.categories {
		var ids []string
		for _, path := range category.trailPaths() {
			ids = append(ids, steps(path)...)
		}
		questions = append(questions, ps.categoriesByID(ids, &ancestors)...)
	}
	if err := ps.ask(ctx, questions...); err != nil {
		return reply, err
	}

	found := exact
	if !ps.anyMatch && exact.total == 0 && exact.counts[allChoices].Items == 0 {
		found = forgiving
		if found.total > 0 {
			reply.MetaData.Approximate = "true"
		}
	}
	rows, err := ps.replaceOutsiders(ctx, found.rows)
	if err != nil {
		return reply, err
	}
	reply.MetaData.Redirect, err = ps.landingPageInRange(ctx, wanted.landingPage)
	if err != nil {
		return reply, err
	}
	reply.Total = found.total
	for i, d := range rows {
		reply.Contents = append(reply.Contents, ps.row(&rows[i], d.AttributeDetails))
	}
	for _, category := range ps.categories {
		for _, step := range category.trail(byCategoryID(ancestors)) {
			reply.Breadcrumbs = append(reply.Breadcrumbs, Breadcrumb{step.Name.Raw, step.ID.Category, "FACET_ENTRY_CATEGORY", step.URL.seo()})
		}
	}
	if !ps.rowsOnly {
		reply.Facets, err = ps.facets(ctx, attributes, found.counts)
	}
	return reply, err
}

func (ps *productSearch) prepare(ctx context.Context) error {
	questions := []question{ps.probe()}
	if ps.category != "" {
		questions = append(questions, ps.categoriesByID([]string{ps.category}, &ps.categories)...)
		if ps.isFiltered() && ps.text.typed != "" { // with no search text, ps.probe already finds out if the category has entries
			questions = append(questions, ps.anyFamily(&ps.hasEntries, ps.withItem(ps.inCategory()...)))
		}
	}
	if ps.text.typed != "" {
		questions = append(questions, ps.findSynonyms(ps.text, &ps.synonyms))
	}
	if ps.location != "" {
		body := object{"query": all(ps.inLanguage(), term("id.location", ps.location)), "_source": "centres"}
		questions = append(questions, ps.question(index.Location, body, into(&ps.locations)))
	}
	if err := ps.ask(ctx, questions...); err != nil {
		return err
	}
	if ps.isFiltered() && !ps.hasEntries {
		ps.categories = nil
	}
	if ps.location != "" && len(ps.locations) == 0 {
		return invalid("physicalStoreId", "%s is not an active location of store %d", ps.location, ps.store)
	}
	for _, c := range ps.choices {
		if c.currency != "" && c.currency != ps.currency {
			return invalid("facet", "%s is not in the currency of this call", c.field)
		}
	}
	return nil
}

// probe returns a cheap first search. It finds whether anything matches the words exactly as typed, and the matches' facets.
func (ps *productSearch) probe() question {
	conditions := append(ps.matching(expand(ps.text, nil, ""), false), ps.withItem(ps.inCategory()...))
	return ps.question(index.Product, object{
		"query": ps.families(conditions...), "size": 0, "track_total_hits": 1,
		"aggs": object{"facets": object{"terms": object{"field": "listing.facets", "size": maxFacets}}},
	}, func(result search.Result) error {
		var found map[string]buckets
		err := aggregations(&found)(result)
		for _, b := range found["facets"].Buckets {
			ps.facetKeys = append(ps.facetKeys, b.Key)
		}
		ps.hasEntries = result.Hits.Total.Value > 0
		ps.anyMatch = ps.text.typed == "" || ps.hasEntries
		return err
	})
}

func (ps *productSearch) inCategory() []object {
	if ps.category == "" {
		return nil
	}
	return []object{term(items+".categories", ps.category)}
}

// itemConditions returns the category, price and stock filters. A family matches only if a single item passes all of them.
func (ps *productSearch) itemConditions() []object {
	conditions := ps.inCategory()
	if ps.minPrice != "" || ps.maxPrice != "" {
		conditions = append(conditions, ps.priced(priceRange{from: ps.minPrice, to: ps.maxPrice, withFrom: true, withTo: true}))
	}
	if ps.inStock {
		conditions = append(conditions, term(items+".in_stock", true))
	}
	for _, location := range ps.locations {
		conditions = append(conditions, terms(items+".stocked_at", location.Centres))
	}
	return conditions
}

// The main search puts chosen facet values in a post_filter, so that each facet's counts can ignore the choices in that facet.
func (ps *productSearch) search(words []object, into *page) question {
	query := object{"filter": ps.families(ps.withItem(ps.itemConditions()...)), "should": ps.groupings()}
	if len(words) > 0 {
		query["must"] = words
	}
	body := object{
		"query": object{"bool": query}, "from": ps.offset, "size": ps.limit, "sort": ps.sort(),
		"track_total_hits": true, "_source": ps.rowFields(),
	}
	if len(ps.choices) > 0 {
		body["post_filter"] = ps.withItem(ps.chosenExcept("")...)
	}
	if !ps.rowsOnly {
		body["aggs"] = ps.facetAggregations()
	}
	return ps.paged(body, func(result search.Result) error {
		into.total = result.Hits.Total.Value
		if !ps.rowsOnly {
			if err := aggregations(&into.counts)(result); err != nil {
				return err
			}
		}
		return ps.entriesInto(&into.rows)(result)
	})
}

// paged builds a product search. If results are sorted by score, it routes every page to the same replicas. Scores differ
// between replicas, because each replica's term frequencies include its own deleted documents.
func (ps *productSearch) paged(body object, use func(search.Result) error) question {
	q := ps.question(index.Product, body, use)
	if ps.isByScore() {
		q.Preference = strconv.FormatUint(xxhash.Sum64String(ps.text.typed), 10)
	}
	return q
}

func (ps *productSearch) isByScore() bool { return ps.order == byRelevance && ps.text.typed != "" }

// The last sort key is always the id, so that pages neither repeat nor skip results.
func (ps *productSearch) sort() []any {
	var first []any
	switch {
	case ps.order == byBrand:
		first = []any{"manufacturer.normalized"}
	case ps.order == byPriceUp:
		first = []any{ps.byPrice("asc")}
	case ps.order == byPriceDown:
		first = []any{ps.byPrice("desc")}
	case ps.isByScore():
		first = []any{"_score"}
	case ps.order == byRelevance:
		first = []any{object{"category." + ps.catalog + "-" + ps.category + ".sequence": object{"unmapped_type": "double"}}}
	}
	return slices.Concat(first, []any{"name.normalized", "id.catentry"})
}
