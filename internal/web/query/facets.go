package query

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"slices"

	"tidelta/internal/index"
	"tidelta/transforms"
)

const (
	maxFacets        = 200             // the most attribute facets on one page of search results
	facetEntrySize   = 160             // bytes of memory for a FacetEntry, not counting its label
	brandSearchField = "mfName_ntk_cs" // Commerce's name for its built-in brand facet
	brandLimit       = 20              // how many brands the brand facet shows, unless a FACET row sets the limit
)

// These are values of FACET.SORT_ORDER. The value 0 sorts by count.
const (
	byLabel    = 1
	bySequence = 2
)

// Facet is an attribute, the brand or the price, by which a shopper can narrow a search.
type Facet struct {
	Name         string       `json:"name"`
	Value        string       `json:"value"`
	Entry        []FacetEntry `json:"entry"`
	ExtendedData struct {
		Multiple    bool   `json:"allowMultipleValueSelection,string"`
		Limit       int    `json:"maximumValuesToDisplay,string"`
		Sequence    string `json:"displaySequence,omitempty"`
		AllReturned bool   `json:"allValuesReturned,string"`
	} `json:"extendedData"`
}

// FacetEntry is one value of a facet. It has a label, the request parameter that filters by it, and its number of results.
type FacetEntry struct {
	Label string `json:"label"`
	Value string `json:"value"`
	Count int    `json:"count,string"`
	Image string `json:"image,omitempty"`
}

type attributeDocument struct {
	ID struct {
		Attribute string `json:"attribute"`
	} `json:"id"`
	Identifier struct {
		Attribute text `json:"attribute"`
	} `json:"identifier"`
	Name   text          `json:"name"`
	Facet  facetSettings `json:"facet"`
	Values []struct {
		Value struct {
			Raw   string `json:"raw"`
			Image string `json:"image1"`
		} `json:"value"`
	} `json:"values"`
}

type facetSettings struct {
	ID       string   `json:"id"`
	Key      string   `json:"key"`
	Sequence *float64 `json:"sequence"`
	Limit    int      `json:"limit"`
	Order    int      `json:"order"`
	Zero     bool     `json:"zero"`
	Multiple bool     `json:"multiple"`
	Search   bool     `json:"search"`
}

type facetValue struct {
	label, image string
	count        int
	position     int // the value's position in the attribute's list of values
}

// findFacets builds the search for the facets' definitions. If probed is set, a preliminary search (ps.probe) has listed the
// matching products' facets, and this search reads those facets. Otherwise it reads every facet that is enabled for keyword search.
func (ps *productSearch) findFacets(probed bool, found *[]attributeDocument) question {
	offered := term("facet.search", true)
	if probed {
		offered = terms("id.attribute", ps.facetKeys)
	}
	needed := anyOf(terms("id.attribute", ps.chosenKeys()), term("facet.key", brandSearchField))
	return ps.question(index.Attribute, object{
		"query": object{"bool": object{
			"filter": []object{ps.inLanguage(), {"exists": object{"field": "facet.limit"}}, anyOf(offered, needed)},
			"should": object{"constant_score": object{"filter": needed}}, // ranks chosen facets and the brand first, to fit in "size"
		}},
		"sort": []string{"_score", "facet.sequence", "id.attribute"}, "size": maxFacets + len(ps.choices) + 1,
		"_source": []string{"id.attribute", "identifier.attribute.raw", "name.raw", "facet", "values.value.raw", "values.value.image1"},
	}, into(found))
}

type offeredFacet struct {
	attributeDocument
	key, field string
}

// The offered method returns the facets in display order. Brand and price come last, unless FACET gives the brand a sequence.
func (ps *productSearch) offered(attributes []attributeDocument) (offered []offeredFacet) {
	builtIn := func(name, key, field string, limit int) offeredFacet {
		return offeredFacet{attributeDocument{Name: text{Raw: name}, Facet: facetSettings{Limit: limit, Multiple: true, Search: true}}, key, field}
	}
	brand := builtIn("Brand", transforms.BrandFacet, brandField, brandLimit)
	for _, d := range attributes {
		if d.Facet.Key == brandSearchField {
			brand.Facet, brand.Name.Raw = d.Facet, cmp.Or(d.Name.Raw, brand.Name.Raw)
		} else {
			offered = append(offered, offeredFacet{d, d.ID.Attribute, attributeField(d.ID.Attribute)})
		}
	}
	slices.SortFunc(offered, func(a, b offeredFacet) int { return cmp.Or(len(a.key)-len(b.key), cmp.Compare(a.key, b.key)) })
	offered = append(offered, brand, builtIn("Price", priceKey, "price_"+ps.currency, noLimit))

	var overrides map[string]transforms.FacetOverride
	for _, category := range ps.categories {
		overrides = category.FacetOverrides
	}
	offered = slices.DeleteFunc(offered, func(f offeredFacet) bool {
		override, overridden := overrides[f.Facet.ID]
		return overridden && !override.Displayable || ps.text.typed != "" && !f.Facet.Search
	})
	for i := range offered {
		f := &offered[i].Facet
		f.Sequence = cmp.Or(overrides[f.ID].Sequence, f.Sequence)
	}
	last := new(math.Inf(1))
	slices.SortStableFunc(offered, func(a, b offeredFacet) int {
		return cmp.Compare(*cmp.Or(a.Facet.Sequence, last), *cmp.Or(b.Facet.Sequence, last))
	})
	return offered
}

func (ps *productSearch) facets(ctx context.Context, attributes []attributeDocument, counts map[string]facetCounts) ([]Facet, error) {
	for _, c := range ps.choices {
		isChosen := func(d attributeDocument) bool { return d.ID.Attribute == c.key }
		if c.field == attributeField(c.key) && !slices.ContainsFunc(attributes, isChosen) {
			return nil, invalid("facet", "%s is not a facet of store %d", c.field, ps.store)
		}
	}
	facets, narrowed := []Facet{}, counts[allChoices].Matching.Values.valuesByFacet()
	for _, f := range ps.offered(attributes) {
		counted, values := counts[allChoices], narrowed[f.key]
		own, chosen := counts[f.key]
		if chosen {
			counted, values = own, own.Matching.Values.valuesByFacet()[f.key]
		}
		if f.key == priceKey {
			values = priceValues(counted.Matching.Prices)
		} else if len(values) > 0 || chosen || slices.Contains(ps.facetKeys, f.key) {
			// If the shopper's contract hides some entries, omit the values with no results: they might reveal those entries.
			values = f.ordered(values, f.Facet.Zero && counted.Matching.Values.LeftOut == 0 && !ps.isFiltered())
		}
		if chosen && !f.Facet.Multiple { // a single-choice facet shows only its chosen value
			values = slices.DeleteFunc(values, func(v facetValue) bool { return !ps.isChosen(f.key, v.label) })
		}
		if len(values) == 0 {
			continue
		}
		facet := ps.facet(f, values, f.key == priceKey || counted.Matching.Values.LeftOut == 0)
		if err := take(ctx, facetEntrySize*len(facet.Entry)); err != nil {
			return nil, err
		}
		facets = append(facets, facet)
	}
	return facets, nil
}

func priceValues(counted buckets) (values []facetValue) {
	for _, b := range counted.Buckets {
		if b.Families.Count > 0 {
			values = append(values, facetValue{label: b.Key, count: b.Families.Count})
		}
	}
	return values
}

// ordered sorts a facet's values and sets their images. If withZeros is set, it adds the values that have no results.
func (f offeredFacet) ordered(values []facetValue, withZeros bool) []facetValue {
	at := make(map[string]int, len(values))
	for i := range values {
		at[values[i].label] = i
		values[i].position = len(f.Values)
	}
	for position, known := range f.Values {
		i, counted := at[known.Value.Raw]
		switch {
		case counted && position < values[i].position:
			values[i].position, values[i].image = position, known.Value.Image
		case !counted && withZeros && known.Value.Raw != "":
			at[known.Value.Raw] = len(values)
			values = append(values, facetValue{label: known.Value.Raw, image: known.Value.Image, position: position})
		}
	}
	slices.SortFunc(values, func(a, b facetValue) int {
		first := b.count - a.count
		switch f.Facet.Order {
		case byLabel:
			first = 0
		case bySequence:
			first = a.position - b.position
		}
		if first != 0 {
			return first
		}
		return cmp.Or(cmp.Compare(fold(a.label), fold(b.label)), cmp.Compare(a.label, b.label))
	})
	return values
}

func (ps *productSearch) facet(f offeredFacet, values []facetValue, allCounted bool) Facet {
	limit := f.Facet.Limit
	for _, field := range []string{"", f.field} {
		if asked, ok := ps.facetLimits[field]; ok {
			limit = asked
		}
	}
	facet := Facet{Name: cmp.Or(f.Name.Raw, f.Identifier.Attribute.Raw), Value: f.field, Entry: []FacetEntry{}}
	for i, v := range values {
		if limit >= 0 && i >= limit && !ps.isChosen(f.key, v.label) { // a chosen value stays, so that the shopper can clear it
			continue
		}
		filter := valueFilter(f.field, v.label)
		if f.key == priceKey {
			filter = url.QueryEscape(f.field + ":" + v.label)
		}
		facet.Entry = append(facet.Entry, FacetEntry{v.label, filter, v.count, v.image})
	}
	about := &facet.ExtendedData
	about.Multiple, about.Limit, about.Sequence = f.Facet.Multiple, f.Facet.Limit, formatNumber(f.Facet.Sequence)
	about.AllReturned = allCounted && len(facet.Entry) == len(values)
	return facet
}
