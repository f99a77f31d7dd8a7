package query

import (
	"math"
	"strings"
)

const (
	// maxFacetValues is the most values that are counted for one page, over all its facets.
	maxFacetValues = 10_000
	// allChoices names the aggregation that applies every choice. Each chosen facet has another, named by its key,
	// that ignores the facet's own choice.
	allChoices = "all"
)

// facetCounts is the engine's count of families for each facet value and price range.
type facetCounts struct {
	Items    int `json:"doc_count"` // of the families that match before any facet is chosen
	Matching struct {
		Values buckets `json:"values"`
		Prices buckets `json:"prices"`
	} `json:"matching"`
}

type buckets struct {
	LeftOut int `json:"sum_other_doc_count"`
	Buckets []struct {
		Key      string `json:"key"`
		Families struct {
			Count int `json:"doc_count"`
		} `json:"families"`
	} `json:"buckets"`
}

// valuesByFacet splits the counted values, each of which is "<key>:<value>".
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

// countValues counts the values of one facet or, with no key, of all in one pass.
func countValues(key string) object {
	values := object{"field": items + ".facets", "size": maxFacetValues, "shard_size": maxFacetValues, "collect_mode": "depth_first"}
	if key != "" {
		values["include"] = key + ":.*" // a key is a number or a plain word
	}
	return object{"terms": values, "aggs": countFamilies}
}

// priceBuckets are the ranges of the price facet. They do not depend on the page, so they stay the same
// as a shopper chooses, and they suit dollars and yen alike.
var priceBuckets = func() (ranges []object) {
	limits := []float64{5}
	for scale := 10.0; scale <= 1e7; scale *= 10 {
		limits = append(limits, scale, 2*scale, 3*scale, 5*scale, 7.5*scale)
	}
	for i := range len(limits) + 1 {
		// The engine's ranges hold their lower end, and ours their upper one.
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

// amongItems runs aggregations on the shown items that meet some conditions.
func (sc *scope) amongItems(conditions []object, aggs object) object {
	return object{"nested": object{"path": items}, "aggs": object{"matching": object{"filter": sc.shownItems(conditions...), "aggs": aggs}}}
}

func (l *listing) facetAggregations() object {
	aggs := object{allChoices: l.amongItems(l.chosenBut(""), object{"values": countValues(""), "prices": l.countPrices()})}
	for _, key := range l.chosenKeys() {
		if key == priceKey {
			aggs[key] = l.amongItems(l.chosenBut(key), object{"prices": l.countPrices()})
		} else {
			aggs[key] = l.amongItems(l.chosenBut(key), object{"values": countValues(key)})
		}
	}
	return aggs
}
