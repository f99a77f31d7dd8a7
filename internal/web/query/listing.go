package query

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/search"
)

// Products is the reply to a call for entries.
type Products struct {
	Total       int          `json:"total"`
	Contents    []Entry      `json:"contents"`
	Facets      []Facet      `json:"facets"`
	Breadcrumbs []Breadcrumb `json:"breadCrumbTrailEntryView"`
	MetaData    struct {
		Price    string `json:"price"`
		Redirect string `json:"redirect,omitempty"`
		// Approximate is set if nothing had the words as they were typed.
		Approximate string `json:"approximate,omitempty"`
	} `json:"metaData"`
}

func newProducts() Products {
	p := Products{Contents: []Entry{}, Facets: []Facet{}, Breadcrumbs: []Breadcrumb{}}
	p.MetaData.Price = "1"
	return p
}

// The values of orderBy.
const (
	byRelevance = iota
	byBrand
	byName
	byPriceUp
	byPriceDown
)

// listingRequest asks for a category's page, a search, or both.
type listingRequest struct {
	text                 shopperText
	category, location   string
	minPrice, maxPrice   string
	inStock              bool
	choices              []choice
	facetLimits          map[string]int
	limit, offset, order int
	// rowsOnly leaves out the facets.
	rowsOnly bool
}

// Products answers /api/v2/products.
func (s *Service) Products(ctx context.Context, values url.Values) (ProductsReply, error) {
	p := &params{values: values}
	if ids, partNumbers := p.ids("id"), p.texts("partNumber"); len(ids)+len(partNumbers) > 0 {
		return answer(ctx, s, p, func(sc *scope) (ProductsReply, error) { return sc.details(ctx, ids, partNumbers) })
	}
	r := readListing(p)
	products, err := answer(ctx, s, p, func(sc *scope) (Products, error) { return sc.list(ctx, r) })
	return ProductsReply{products: products}, err
}

func readListing(p *params) listingRequest {
	r := listingRequest{
		text: readText(p, "searchTerm"), category: p.id("categoryId"), location: p.id("physicalStoreId"), inStock: p.flag("inStock"),
		minPrice: p.amount("minPrice"), maxPrice: p.amount("maxPrice"), choices: readChoices(p), facetLimits: readFacetLimits(p),
		limit: p.number("limit", 50, maxLimit), order: p.number("orderBy", byRelevance, byPriceDown),
	}
	r.offset = p.number("offset", 0, maxWindow-r.limit)
	if r.text.typed == "" && r.category == "" {
		p.refuse("searchTerm", "is required, or else categoryId, id or partNumber")
	}
	return r
}

const (
	// usualRow is a guess of the memory that a row takes.
	usualRow = 24 << 10
	// wordQuery is the memory of the clauses that find a word, with its synonyms and respellings.
	wordQuery = 64 << 10
	// choiceQuery is the memory of the clause for a chosen value, besides that value.
	choiceQuery = 2 << 10
)

// reserve takes the memory in which the search is put together. Each chosen facet's counts repeat the other choices.
func (r listingRequest) reserve(ctx context.Context) error {
	choices := 0
	for _, c := range r.choices {
		choices += choiceQuery + decodedSize*len(c.value)
	}
	if err := take(ctx, wordQuery*len(r.text.words)+choices*(len(r.chosenKeys())+2)); err != nil {
		return err
	}
	return expect(ctx, "limit", usualRow*r.limit)
}

// listing answers a listingRequest in two round trips. The first reads what the search is made
// from, and the second runs it.
type listing struct {
	*scope
	listingRequest

	categories []categoryDocument // the one asked for, if it is shown
	locations  []locationDocument
	synonyms   []synonymDocument
	// anyMatch is whether any family has the words as typed. carried lists the facets that those families have.
	anyMatch bool
	carried  []string
	// hasEntries is whether the category has a shown entry. Under a filter, a category without one is hidden.
	hasEntries bool
}

type locationDocument struct {
	Centres []string `json:"centres"`
}

// page is the result of a listing's search.
type page struct {
	total  int
	rows   []entryDocument
	counts map[string]facetCounts
}

func (sc *scope) list(ctx context.Context, r listingRequest) (Products, error) {
	l, reply := &listing{scope: sc, listingRequest: r}, newProducts()
	if err := r.reserve(ctx); err != nil {
		return reply, err
	}
	if err := l.prepare(ctx); err != nil || l.category != "" && len(l.categories) == 0 {
		return reply, err
	}

	wanted := expand(l.text, l.synonyms, l.textLanguages[0])
	var exact, forgiving page
	var ancestors []categoryDocument
	var attributes []attributeDocument
	var questions []question
	if l.anyMatch || wanted.widened {
		questions = append(questions, l.search(l.matching(wanted, false), &exact))
	}
	if !l.anyMatch {
		questions = append(questions, l.search(l.matching(wanted, true), &forgiving))
	}
	if !l.rowsOnly {
		questions = append(questions, l.findFacets(l.anyMatch && !wanted.widened, &attributes))
	}
	for _, category := range l.categories {
		var ids []string
		for _, path := range category.trailPaths() {
			ids = append(ids, steps(path)...)
		}
		questions = append(questions, l.categoriesByID(ids, &ancestors)...)
	}
	if err := l.ask(ctx, questions...); err != nil {
		return reply, err
	}

	found := exact
	if !l.anyMatch && exact.total == 0 && exact.counts[allChoices].Items == 0 {
		if found = forgiving; found.total > 0 {
			reply.MetaData.Approximate = "true"
		}
	}
	var err error
	if found.rows, err = l.replaceOutsiders(ctx, found.rows); err != nil {
		return reply, err
	}
	if reply.MetaData.Redirect, err = l.landingPageInRange(ctx, wanted.landingPage); err != nil {
		return reply, err
	}
	reply.Total = found.total
	for i, d := range found.rows {
		reply.Contents = append(reply.Contents, l.row(&found.rows[i], d.AttributeDetails))
	}
	for _, category := range l.categories {
		for _, step := range category.trail(byCategoryID(ancestors)) {
			reply.Breadcrumbs = append(reply.Breadcrumbs, Breadcrumb{step.Name.Raw, step.ID.Category, "FACET_ENTRY_CATEGORY", step.URL.seo()})
		}
	}
	if !l.rowsOnly {
		reply.Facets, err = l.facets(ctx, attributes, found.counts)
	}
	return reply, err
}

func (l *listing) prepare(ctx context.Context) error {
	questions := []question{l.probe()}
	if l.category != "" {
		questions = append(questions, l.categoriesByID([]string{l.category}, &l.categories)...)
		questions = append(questions, l.checkCategory()...)
	}
	if l.text.typed != "" {
		questions = append(questions, l.findSynonyms(l.text, &l.synonyms))
	}
	if l.location != "" {
		body := object{"query": all(l.inLanguage(), term("id.location", l.location)), "_source": "centres"}
		questions = append(questions, l.question(index.Location, body, into(&l.locations)))
	}
	if err := l.ask(ctx, questions...); err != nil {
		return err
	}
	if l.isFiltered() && !l.hasEntries {
		l.categories = nil
	}
	if l.location != "" && len(l.locations) == 0 {
		return wrong("physicalStoreId", "%s is not an active location of store %d", l.location, l.store)
	}
	for _, c := range l.choices {
		if c.currency != "" && c.currency != l.currency {
			return wrong("facet", "%s is not in the currency of this call", c.field)
		}
	}
	return nil
}

// probe finds out whether the words match as they are typed, and which facets are worth reading.
func (l *listing) probe() question {
	conditions := append(l.matching(expand(l.text, nil, ""), false), l.withItem(l.inCategory()...))
	return l.question(index.Product, object{
		"query": l.families(conditions...), "size": 0, "track_total_hits": 1,
		"aggs": object{"facets": object{"terms": object{"field": "listing.facets", "size": maxFacets}}},
	}, func(result search.Result) error {
		var found struct {
			Facets buckets `json:"facets"`
		}
		err := json.Unmarshal(result.Aggregations, &found)
		for _, b := range found.Facets.Buckets {
			l.carried = append(l.carried, b.Key)
		}
		l.hasEntries = result.Hits.Total.Value > 0
		l.anyMatch = l.text.typed == "" || l.hasEntries
		return err
	})
}

func (l *listing) inCategory() []object {
	if l.category == "" {
		return nil
	}
	return []object{term(items+".categories", l.category)}
}

// itemConditions is what one and the same item must meet, besides the chosen facets.
func (l *listing) itemConditions() []object {
	conditions := l.inCategory()
	if l.minPrice != "" || l.maxPrice != "" {
		conditions = append(conditions, l.priced(priceRange{from: l.minPrice, to: l.maxPrice, withFrom: true, withTo: true}))
	}
	if l.inStock {
		conditions = append(conditions, term(items+".in_stock", true))
	}
	for _, location := range l.locations {
		conditions = append(conditions, terms(items+".stocked_at", location.Centres))
	}
	return conditions
}

// search leaves the chosen facets to a post filter, so that a facet's counts can ignore its own choice.
func (l *listing) search(words []object, into *page) question {
	query := object{"filter": l.families(l.withItem(l.itemConditions()...)), "should": l.groupings()}
	if len(words) > 0 {
		query["must"] = words
	}
	body := object{
		"query": object{"bool": query}, "from": l.offset, "size": l.limit, "sort": l.sort(),
		"track_total_hits": true, "_source": l.rowFields(),
	}
	if len(l.choices) > 0 {
		body["post_filter"] = l.withItem(l.chosenBut("")...)
	}
	if !l.rowsOnly {
		body["aggs"] = l.facetAggregations()
	}
	return l.paged(body, func(result search.Result) error {
		if into.total = result.Hits.Total.Value; !l.rowsOnly {
			if err := json.Unmarshal(result.Aggregations, &into.counts); err != nil {
				return err
			}
		}
		return l.entriesInto(&into.rows)(result)
	})
}

// paged is the question for a page of the listing. A score depends on how often a word occurs in a copy of a shard,
// deleted documents included, so replicas rank differently. All the pages of one search therefore ask the same copies.
func (l *listing) paged(body object, use func(search.Result) error) question {
	q := l.question(index.Product, body, use)
	if l.isByScore() {
		q.Preference = strconv.FormatUint(xxhash.Sum64String(l.text.typed), 10)
	}
	return q
}

func (l *listing) isByScore() bool { return l.order == byRelevance && l.text.typed != "" }

// sort ends in the id, so that pages neither overlap nor skip.
func (l *listing) sort() []any {
	var first []any
	switch {
	case l.order == byBrand:
		first = []any{"manufacturer.normalized"}
	case l.order == byPriceUp:
		first = []any{l.byPrice("asc")}
	case l.order == byPriceDown:
		first = []any{l.byPrice("desc")}
	case l.isByScore():
		first = []any{"_score"}
	case l.order == byRelevance:
		first = []any{object{"category." + l.catalog + "-" + l.category + ".sequence": object{"unmapped_type": "double"}}}
	}
	return slices.Concat(first, []any{"name.normalized", "id.catentry"})
}
