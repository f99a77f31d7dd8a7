package query

import (
	"math"
	"strings"

	"tidelta/internal/index"
	"tidelta/internal/search"
)

const (
	maxFacetValues = 10_000 // limits the values counted over all of a page's facets, to bound the engine's reply
	// allChoices names the aggregation that applies every chosen facet. Each chosen facet also has an aggregation, named by its
	// key, that applies only the other facets.
	allChoices = "all"
)

// facetCounts is the engine's count of families for each facet value and price range.
type facetCounts struct {
	Items    int `json:"doc_count"` // counted before the chosen facets are applied
	Matching struct {
		Values buckets `json:"values"`
		Prices buckets `json:"prices"`
	} `json:"matching"`
}

type buckets struct {
	LeftOut int `json:"sum_other_doc_count"`
	Buckets []struct {
		Key      string `json:"key"`
		Count    int    `json:"doc_count"`
		Families struct {
			Count int `json:"doc_count"`
		} `json:"families"`
	} `json:"buckets"`
}

// valuesByFacet groups the buckets, whose keys are "<facet key>:<value>".
func (b buckets) valuesByFacet() map[string][]facetValue {
	values := map[string][]facetValue{}
	for _, bucket := range b.Buckets {
		key, label, _ := strings.Cut(bucket.Key, ":")
		values[key] = append(values[key], facetValue{label: label, count: bucket.Families.Count})
	}
	return values
}

// countFamilies counts an item's family once, however many of its items are in the bucket.
var countFamilies = object{"families": object{"reverse_nested": object{}}}

// countValues counts the values of one facet, or of all facets if key is "".
func countValues(key string) object {
	values := object{"field": items + ".facets", "size": maxFacetValues, "shard_size": maxFacetValues, "collect_mode": "depth_first"}
	if key != "" {
		values["include"] = key + ":.*" // a key is a number or a plain word, so it needs no escaping
	}
	return object{"terms": values, "aggs": countFamilies}
}

// priceBuckets are the ranges of the price facet. They are fixed, so they stay the same while a shopper narrows the search,
// and they span enough magnitudes for both dollars and yen.
var priceBuckets = func() (ranges []object) {
	limits := []float64{5}
	for scale := 10.0; scale <= 1e7; scale *= 10 {
		limits = append(limits, scale, 2*scale, 3*scale, 5*scale, 7.5*scale)
	}
	for i := range len(limits) + 1 {
		// The engine's ranges include their lower end, and ours include their upper end.
		bucket, r := object{}, priceRange{}
		if i > 0 {
			bucket["from"], r.from = math.Nextafter(limits[i-1], math.Inf(1)), formatNumber(&limits[i-1])
		}
		if i < len(limits) {
			bucket["to"], r.to = math.Nextafter(limits[i], math.Inf(1)), formatNumber(&limits[i])
		}
		bucket["key"] = r.String()
		ranges = append(ranges, bucket)
	}
	return ranges
}()

func (sc *scope) countPrices() object {
	return object{"range": object{"field": sc.priceField(), "ranges": priceBuckets}, "aggs": countFamilies}
}

func (sc *scope) amongItems(conditions []object, aggs object) object {
	return object{"nested": object{"path": items}, "aggs": object{"matching": object{"filter": sc.shownItems(conditions...), "aggs": aggs}}}
}

func (sc *scope) countAmongItems(conditions []object, values object, into *buckets) question {
	aggs := object{allChoices: sc.amongItems(conditions, object{"values": values})}
	body := object{"query": sc.families(sc.withItem(conditions...)), "size": 0, "aggs": aggs}
	return sc.question(index.Product, body, func(result search.Result) error {
		var counts map[string]facetCounts
		err := aggregations(&counts)(result)
		into.Buckets = append(into.Buckets, counts[allChoices].Matching.Values.Buckets...)
		return err
	})
}

func (ps *productSearch) facetAggregations() object {
	aggs := object{allChoices: ps.amongItems(ps.chosenExcept(""), object{"values": countValues(""), "prices": ps.countPrices()})}
	for _, key := range ps.chosenKeys() {
		counts := object{"values": countValues(key)}
		if key == priceKey {
			counts = object{"prices": ps.countPrices()}
		}
		aggs[key] = ps.amongItems(ps.chosenExcept(key), counts)
	}
	return aggs
}
