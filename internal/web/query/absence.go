package query

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/internal/search"
)

// rankedRows is how far down a listing a family's place is looked for.
const rankedRows = 1000

// Standing says whether a listing has a family.
type Standing struct {
	// Causes say in a shop's words why the family is missing. Any one of them would be enough.
	Causes []string
	// Place counts from 1 among Total rows. It is 0 if there are causes, and rankedRows+1 for any place further down.
	Place, Total int
	// Unshown is set if the family is in no listing of this store, language, catalog and contract.
	Unshown bool
}

// Standing takes the parameters of a call for a listing, and the id of the entry that stands for a
// family. It asks the engine about each of the listing's own conditions in turn.
func (s *Service) Standing(ctx context.Context, values url.Values, family string) (Standing, error) {
	p := &params{values: values}
	r := readListing(p)
	return answer(ctx, s, p, func(sc *scope) (Standing, error) {
		reply, err := sc.list(ctx, r)
		if err != nil {
			return Standing{}, err
		}
		l := &listing{scope: sc, listingRequest: r}
		if err := l.prepare(ctx); err != nil {
			return Standing{}, err
		}
		if l.category != "" && len(l.categories) == 0 {
			return Standing{Causes: []string{"this category is not shown itself"}}, nil
		}
		return l.standing(ctx, reply, family)
	})
}

// hurdle is one of a listing's conditions, and what is said of a family that does not meet it.
type hurdle struct {
	condition object
	cause     string
	passed    bool
}

func (l *listing) standing(ctx context.Context, reply Products, family string) (Standing, error) {
	wanted, forgiving := expand(l.text, l.synonyms, l.textLanguages[0]), reply.MetaData.Approximate != ""
	words := l.matching(wanted, forgiving)
	shown, allWords := &hurdle{condition: l.withItem()}, &hurdle{condition: all(append(words, l.withItem())...), cause: "its text does not match the search"}
	together := &hurdle{condition: l.withItem(l.chosenBut("")...), cause: "each of the choices fits one of its items, but no one item fits them all"}
	eachWord, filters := l.wordHurdles(wanted, forgiving), l.filterHurdles(reply.Facets)

	var ranked []entryDocument
	questions := []question{l.paged(object{
		"query": object{"bool": object{"filter": l.families(together.condition), "must": append([]object{}, words...)}},
		"size":  rankedRows, "sort": l.sort(), "_source": "id.catentry",
	}, into(&ranked))}
	for _, h := range slices.Concat([]*hurdle{shown, allWords, together}, eachWord, filters) {
		body := object{"query": l.families(term("id.catentry", family), h.condition), "size": 0}
		questions = append(questions, l.question(index.Product, body, func(result search.Result) error {
			h.passed = result.Hits.Total.Value > 0
			return nil
		}))
	}
	if err := l.ask(ctx, questions...); err != nil || !shown.passed {
		return Standing{Total: reply.Total, Unshown: true}, err
	}

	standing := Standing{Total: reply.Total, Causes: slices.Concat(failed(allWords, eachWord), failed(together, filters))}
	if len(standing.Causes) == 0 {
		if standing.Place = 1 + slices.IndexFunc(ranked, func(d entryDocument) bool { return d.ID.Entry == family }); standing.Place == 0 {
			standing.Place = rankedRows + 1
		}
	}
	return standing, nil
}

// failed gives the causes of the parts that fail, or else that of the whole if it does.
func failed(whole *hurdle, parts []*hurdle) (causes []string) {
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

func (l *listing) wordHurdles(wanted meaning, forgiving bool) (hurdles []*hurdle) {
	for _, p := range wanted.parts {
		if len(p.synonyms) == 0 && isMinor(p.words[0], l.textLanguages) {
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
		hurdles = append(hurdles, &hurdle{condition: l.withWords(alone, forgiving && countWords(wanted.words) <= maxWordsWithTypos), cause: cause})
	}
	return hurdles
}

func (l *listing) filterHurdles(facets []Facet) (hurdles []*hurdle) {
	// add takes a request with just one of the filters.
	add := func(only listingRequest, locations []locationDocument, format string, args ...any) {
		alone := &listing{scope: l.scope, listingRequest: only, locations: locations}
		if conditions := alone.chosenBut(""); len(conditions) > 0 {
			hurdles = append(hurdles, &hurdle{condition: l.withItem(conditions...), cause: fmt.Sprintf(format, args...)})
		}
	}
	for _, category := range l.categories {
		add(listingRequest{category: l.category}, nil, "it is not in the category “%s”, or in any below it", category.Name.Raw)
	}
	add(listingRequest{minPrice: l.minPrice, maxPrice: l.maxPrice}, nil, "it has no price in the range that was asked for")
	add(listingRequest{inStock: l.inStock}, nil, "it is not in stock")
	add(listingRequest{}, l.locations, "it is not in stock at this location")
	for _, key := range l.chosenKeys() {
		chosen := slices.DeleteFunc(slices.Clone(l.choices), func(c choice) bool { return c.key != key })
		if key == priceKey {
			add(listingRequest{choices: chosen}, nil, "it has no price in the chosen range")
			continue
		}
		name, values := "facet", make([]string, len(chosen))
		if at := slices.IndexFunc(facets, func(f Facet) bool { return f.Value == chosen[0].field }); at >= 0 {
			name = facets[at].Name
		}
		for i, c := range chosen {
			values[i] = "“" + c.value + "”"
		}
		add(listingRequest{choices: chosen}, nil, "it does not come in the chosen %s, %s", name, strings.Join(values, " or "))
	}
	return hurdles
}

// Words say where in the listing the family is.
func (s Standing) Words() string {
	if s.Place > rankedRows {
		return fmt.Sprintf("it comes after the first %d of %d", rankedRows, s.Total)
	}
	return fmt.Sprintf("it is number %d of %d", s.Place, s.Total)
}
