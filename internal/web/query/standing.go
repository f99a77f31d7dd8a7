package query

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const rankedRows = 1000 // the most search results that are read to find a family's position

// Standing says whether a product search finds a family, and at which position in the results.
type Standing struct {
	// Causes are the reasons why the search does not find the family. Any one of them would exclude it.
	Causes []string
	// Place is the family's position among the Total search results, starting at 1. It is 0 if the family is not found, and
	// rankedRows+1 for any position beyond rankedRows.
	Place, Total int
	// Unshown is true if the family is hidden from every search in this store, language, catalog and contract.
	Unshown bool
}

// Standing runs a product search, and tests one family against each of its conditions. family is the product's id.
func (s *Service) Standing(ctx context.Context, values url.Values, family string) (Standing, error) {
	p := &params{values: values}
	r := readSearchRequest(p)
	return answer(ctx, s, p, func(sc *scope) (Standing, error) {
		reply, err := sc.searchProducts(ctx, r)
		if err != nil {
			return Standing{}, err
		}
		ps := &productSearch{scope: sc, searchRequest: r}
		if err := ps.prepare(ctx); err != nil {
			return Standing{}, err
		}
		if ps.category != "" && len(ps.categories) == 0 {
			return Standing{Causes: []string{"this category is not shown itself"}}, nil
		}
		return ps.standing(ctx, reply, family)
	})
}

type check struct {
	condition object
	cause     string
	passed    bool
}

func (ps *productSearch) standing(ctx context.Context, reply Products, family string) (Standing, error) {
	wanted, forgiving := expand(ps.text, ps.synonyms, ps.textLanguages[0]), reply.MetaData.Approximate != ""
	words := ps.matching(wanted, forgiving)
	shown, allWords := &check{condition: ps.withItem()}, &check{condition: all(append(words, ps.withItem())...), cause: "its text does not match the search"}
	together := &check{condition: ps.withItem(ps.chosenExcept("")...), cause: "each of the choices fits one of its items, but no one item fits them all"}
	eachWord, filters := ps.wordChecks(wanted, forgiving), ps.filterChecks(reply.Facets)

	var ranked []entryDocument
	questions := []question{ps.paged(object{
		"query": object{"bool": object{"filter": ps.families(together.condition), "must": append([]object{}, words...)}},
		"size":  rankedRows, "sort": ps.sort(), "_source": "id.catentry",
	}, into(&ranked))}
	for _, c := range slices.Concat([]*check{shown, allWords, together}, eachWord, filters) {
		questions = append(questions, ps.anyFamily(&c.passed, term("id.catentry", family), c.condition))
	}
	if err := ps.ask(ctx, questions...); err != nil || !shown.passed {
		return Standing{Total: reply.Total, Unshown: true}, err
	}

	standing := Standing{Total: reply.Total, Causes: slices.Concat(failed(allWords, eachWord), failed(together, filters))}
	if len(standing.Causes) == 0 {
		standing.Place = cmp.Or(1+slices.IndexFunc(ranked, func(d entryDocument) bool { return d.ID.Entry == family }), rankedRows+1)
	}
	return standing, nil
}

// failed returns the causes of the parts that failed. If only the whole check failed, it returns that check's cause.
func failed(whole *check, parts []*check) (causes []string) {
	if whole.passed {
		return nil
	}
	for _, part := range parts {
		if !part.passed {
			causes = append(causes, part.cause)
		}
	}
	if len(causes) == 0 {
		return []string{whole.cause}
	}
	return causes
}

func (ps *productSearch) wordChecks(wanted expansion, forgiving bool) (checks []*check) {
	for _, p := range wanted.parts {
		if len(p.synonyms) == 0 && isMinor(p.words[0], ps.textLanguages) {
			continue
		}
		var spellings []string
		for _, words := range append([][]string{p.words}, p.synonyms...) {
			if len(words) > 0 {
				spellings = append(spellings, "“"+strings.Join(words, " ")+"”")
			}
		}
		alone := wanted
		alone.parts = []part{p}
		cause := strings.Join(spellings, " or ") + " is not in its name, descriptions, keywords or searchable attributes"
		if len(p.words) == 0 {
			cause += ", and the shop's search terms put that in place of what was typed"
		}
		checks = append(checks, &check{condition: ps.withWords(alone, forgiving && countWords(wanted.words) <= maxWordsWithTypos), cause: cause})
	}
	return checks
}

func (ps *productSearch) filterChecks(facets []Facet) (checks []*check) {
	add := func(only searchRequest, locations []locationDocument, format string, args ...any) {
		alone := &productSearch{scope: ps.scope, searchRequest: only, locations: locations}
		if conditions := alone.chosenExcept(""); len(conditions) > 0 {
			checks = append(checks, &check{condition: ps.withItem(conditions...), cause: fmt.Sprintf(format, args...)})
		}
	}
	for _, category := range ps.categories {
		add(searchRequest{category: ps.category}, nil, "it is not in the category “%s”, or in any below it", category.Name.Raw)
	}
	add(searchRequest{minPrice: ps.minPrice, maxPrice: ps.maxPrice}, nil, "it has no price in the range that was asked for")
	add(searchRequest{inStock: ps.inStock}, nil, "it is not in stock")
	add(searchRequest{}, ps.locations, "it is not in stock at this location")
	for _, key := range ps.chosenKeys() {
		chosen := slices.DeleteFunc(slices.Clone(ps.choices), func(c choice) bool { return c.key != key })
		if key == priceKey {
			add(searchRequest{choices: chosen}, nil, "it has no price in the chosen range")
			continue
		}
		name, values := "facet", make([]string, len(chosen))
		if at := slices.IndexFunc(facets, func(f Facet) bool { return f.Value == chosen[0].field }); at >= 0 {
			name = facets[at].Name
		}
		for i, c := range chosen {
			values[i] = "“" + c.value + "”"
		}
		add(searchRequest{choices: chosen}, nil, "it does not come in the chosen %s, %s", name, strings.Join(values, " or "))
	}
	return checks
}

// Words describes the family's position in the search results, as in "it is number 3 of 40".
func (s Standing) Words() string {
	if s.Place > rankedRows {
		return fmt.Sprintf("it comes after the first %d of %d", rankedRows, s.Total)
	}
	return fmt.Sprintf("it is number %d of %d", s.Place, s.Total)
}
