package query

import (
	"math"
	"strings"

	"tidelta/internal/index"
	"tidelta/internal/search"
)

const (
	// maxFacetValues limits how many facet values the engine counts for one search, across all facets, to keep its reply small.
	maxFacetValues = 10_000
	// allChoices is the name of the aggregation that is filtered by all the facets that the shopper has chosen. Each chosen
	// facet also has its own aggregation, named by the facet's key, which is filtered only by the other chosen facets.
	allChoices = "all"
)

// facetCounts is an aggregation's result: the number of families for each facet value and each price range.
type facetCounts struct {
	Items    int `json:"doc_count"` // the number of items, before filtering by the shopper's chosen facets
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

// valuesByFacet groups the aggregation's buckets by facet. A bucket's key has the form "<facet key>:<value>".
func (b buckets) valuesByFacet() map[string][]facetValue {
	values := map[string][]facetValue{}
	for _, bucket := range b.Buckets {
		key, label, _ := strings.Cut(bucket.Key, ":")
		values[key] = append(values[key], facetValue{label: label, count: bucket.Families.Count})
	}
	return values
}

// countFamilies is a sub-aggregation that counts families instead of items: several items of one family count as one.
var countFamilies = object{"families": object{"reverse_nested": object{}}}

// countValues returns an aggregation that counts the values of the facet `key`, or of all facets if key is "".
func countValues(key string) object {
	values := object{"field": items + ".facets", "size": maxFacetValues, "shard_size": maxFacetValues, "collect_mode": "depth_first"}
	if key != "" {
		values["include"] = key + ":.*" // a key is a number or a plain word, so it needs no escaping
	}
	return object{"terms": values, "aggs": countFamilies}
}

// priceBuckets are the price ranges of the price facet. They are fixed, so that they do not shift while a shopper narrows the
// search. They go high enough for prices in yen as well as dollars.
var priceBuckets = func() (ranges []object) {
	limits := []float64{5}
	for scale := 10.0; scale <= 1e7; scale *= 10 {
		limits = append(limits, scale, 2*scale, 3*scale, 5*scale, 7.5*scale)
	}
	for i := range len(limits) + 1 {
		// The engine's ranges exclude their upper end, but our price ranges include it. So each limit is raised to the next float.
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
