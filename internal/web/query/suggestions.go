package query

import (
	"cmp"
	"context"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/transforms"
)

const (
	defaultSuggestions = 10  // enough to fill a drop-down list
	maxSuggestions     = 50  // limited because each candidate keyword adds a filter to an aggregation
	sampledNames       = 500 // how many matching product names are read to find candidate keywords
	candidatesEach     = 2   // keywords to try for each suggestion wanted; the sampled names give only a rough ranking
)

// Suggestions is the Query API's reply to a request for search suggestions.
type Suggestions struct {
	Views []SuggestionView `json:"suggestionView"`
}

// SuggestionView has the suggestions of one kind: a list of CategorySuggestion, BrandSuggestion, KeywordSuggestion or Entry.
type SuggestionView struct {
	Identifier string `json:"identifier"`
	Entry      any    `json:"entry"`
}

// CategorySuggestion is a suggested category, with its path from the top of the catalog.
type CategorySuggestion struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	Path    string `json:"fullPath"`
	PathIDs string `json:"fullPathCategoryIds"`
	SEO     *SEO   `json:"seo,omitempty"`
}

// BrandSuggestion is a suggested brand. Value is the facet value that filters a search by that brand.
type BrandSuggestion struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Count int    `json:"count,string"`
}

// KeywordSuggestion completes what a shopper is typing. Frequency counts the products with the term in their name.
type KeywordSuggestion struct {
	Term      string `json:"term"`
	Frequency int    `json:"frequency,string"`
}

// Suggestions answers /sitecontent/suggestions.
func (s *Service) Suggestions(ctx context.Context, values url.Values) (Suggestions, error) {
	p := &params{values: values}
	limit := p.number("limit", maxWindow, maxWindow)
	kinds := readSuggestTypes(p)
	return answer(ctx, s, p, func(sc *scope) (reply Suggestions, err error) {
		var categories []categoryDocument
		var brands buckets
		var questions []question
		if slices.Contains(kinds, "Category") {
			questions = append(questions, sc.findCategories(maxWindow, &categories))
		}
		if slices.Contains(kinds, "Brand") {
			questions = append(questions, sc.countAmongItems(nil, countValues(transforms.BrandFacet), &brands))
		}
		if err := sc.ask(ctx, questions...); err != nil {
			return reply, err
		}
		categories, err = sc.withEntries(ctx, categories)
		if err != nil {
			return reply, err
		}
		suggested, err := suggestCategories(ctx, categories)
		if err != nil {
			return reply, err
		}
		entries := map[string]any{"Category": firstN(suggested, limit), "Brand": firstN(suggestBrands(brands), limit)}
		for _, kind := range kinds {
			reply.Views = append(reply.Views, SuggestionView{kind, entries[kind]})
		}
		return reply, nil
	})
}

func readSuggestTypes(p *params) (kinds []string) {
	given := strings.Join(p.list("suggestType", 2, maxTextLength), ",")
	for kind := range strings.SplitSeq(cmp.Or(given, "Category,Brand"), ",") {
		if kind != "Category" && kind != "Brand" {
			p.refuse("suggestType", "must be Category or Brand")
		}
		kinds = transforms.AppendNew(kinds, kind)
	}
	return kinds
}

func firstN[T any](list []T, limit int) []T { return append([]T{}, list[:min(len(list), limit)]...) }

func suggestCategories(ctx context.Context, documents []categoryDocument) (suggestions []CategorySuggestion, err error) {
	shown := byCategoryID(documents)
	for _, d := range documents {
		var names, ids []string
		for _, step := range d.trail(shown) {
			names, ids = append(names, step.Name.Raw), append(ids, step.ID.Category)
		}
		s := CategorySuggestion{d.Name.Raw, d.ID.Category, strings.Join(names, " > "), strings.Join(ids, ">"), d.URL.seo()}
		if err := take(ctx, categorySize+decodedSize*(len(s.Path)+len(s.PathIDs))); err != nil {
			return nil, err
		}
		suggestions = append(suggestions, s)
	}
	slices.SortStableFunc(suggestions, func(a, b CategorySuggestion) int { return cmp.Compare(a.Path, b.Path) })
	return suggestions, nil
}

func suggestBrands(brands buckets) (suggestions []BrandSuggestion) {
	for _, v := range (offeredFacet{}).ordered(brands.valuesByFacet()[transforms.BrandFacet], false) {
		suggestions = append(suggestions, BrandSuggestion{v.label, valueFilter(brandField, v.label), v.count})
	}
	return suggestions
}

func readUnfinished(p *params) (shopperText, int) {
	name := "term"
	if p.values.Get(name) == "*" && p.text("searchTerm") != "" { // HCL's storefronts send term=* and put the text in searchTerm
		name = "searchTerm"
	}
	t := readText(p, name)
	t.unfinished = true
	if t.typed == "" {
		p.refuse(name, "is required")
	}
	return t, p.number("pageSize", p.number("limit", defaultSuggestions, maxSuggestions), maxSuggestions)
}

// ProductSuggestions answers /sitecontent/productSuggestionsBySearchTerm.
func (s *Service) ProductSuggestions(ctx context.Context, values url.Values) (Suggestions, error) {
	p := &params{values: values}
	t, limit := readUnfinished(p)
	return answer(ctx, s, p, func(sc *scope) (Suggestions, error) {
		found, err := sc.searchProducts(ctx, searchRequest{text: t, limit: limit, rowsOnly: true})
		return Suggestions{[]SuggestionView{{"Product", found.Contents}}}, err
	})
}

// KeywordSuggestions answers /sitecontent/keywordSuggestionsByTerm.
func (s *Service) KeywordSuggestions(ctx context.Context, values url.Values) (Suggestions, error) {
	p := &params{values: values}
	t, limit := readUnfinished(p)
	return answer(ctx, s, p, func(sc *scope) (Suggestions, error) {
		var found map[string]buckets
		among := sc.displayable(sc.withItem(), nameBeginning(t.typed), sc.allows(""))
		body := object{"query": among, "size": 0, "aggs": object{"names": object{"terms": object{"field": "name.raw", "size": sampledNames}}}}
		if err := sc.ask(ctx, sc.question(index.Product, body, aggregations(&found))); err != nil {
			return Suggestions{}, err
		}
		suggestions, err := sc.countKeywords(ctx, among, firstN(completions(t, found["names"]), candidatesEach*limit))
		return Suggestions{[]SuggestionView{{"Keyword", firstN(suggestions, limit)}}}, err
	})
}

// completions completes the last typed word with each matching word in the product names. The most frequent word comes first.
func completions(t shopperText, names buckets) []string {
	if len(t.words) == 0 {
		return nil
	}
	before, last := t.words[:len(t.words)-1], t.words[len(t.words)-1]
	counts, spelling := map[string]int{}, map[string]string{}
	for _, name := range names.Buckets {
		for _, word := range splitWords(html.UnescapeString(name.Key)) {
			folded := fold(word)
			if strings.HasPrefix(folded, fold(last)) || scriptOfWord(last) != spaced && strings.Contains(folded, fold(last)) {
				counts[folded]++
				spelling[folded] = cmp.Or(spelling[folded], word)
			}
		}
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, word := range words {
		words[i] = strings.ToLower(strings.Join(append(slices.Clip(before), spelling[word]), " "))
	}
	return words
}

func (sc *scope) countKeywords(ctx context.Context, among object, keywords []string) ([]KeywordSuggestion, error) {
	if len(keywords) == 0 {
		return nil, nil
	}
	filters := make([]object, len(keywords))
	for i, keyword := range keywords {
		filters[i] = object{"match": object{"name.text": object{"query": keyword, "operator": "and"}}}
	}
	var found map[string]buckets
	body := object{"query": among, "size": 0, "aggs": object{"keywords": object{"filters": object{"filters": filters}}}}
	err := sc.ask(ctx, sc.question(index.Product, body, aggregations(&found)))
	var suggestions []KeywordSuggestion
	for i, bucket := range found["keywords"].Buckets {
		if bucket.Count > 0 {
			suggestions = append(suggestions, KeywordSuggestion{keywords[i], bucket.Count})
		}
	}
	slices.SortStableFunc(suggestions, func(a, b KeywordSuggestion) int { return b.Frequency - a.Frequency })
	return suggestions, err
}
