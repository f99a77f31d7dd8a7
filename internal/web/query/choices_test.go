package query

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/testbed"
	"tidelta/transforms"
)

// searchOf parses a URL query string into a product search, with the test store's default language, catalog and contract.
func searchOf(t *testing.T, query string) *productSearch {
	t.Helper()
	sc, err := scopeOf(t, "storeId=1")
	testbed.Must(t, err)
	return &productSearch{scope: sc, searchRequest: read(t, query, readSearchRequest)}
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	testbed.Must(t, err)
	return string(encoded)
}

func TestAFacetFilterIsReadAsGivenOrEncodedOnceMore(t *testing.T) {
	brand := func(value string) choice {
		return choice{field: "manufacturer.raw", key: transforms.BrandFacet, value: value}
	}
	price := func(label string, prices priceRange) choice {
		return choice{field: "price_usd", key: priceKey, value: label, currency: "usd", prices: prices}
	}
	for given, want := range map[string]choice{
		"manufacturer.raw%3A%22Acme+Ltd%22":  brand("Acme Ltd"),
		"facets.70.value.raw%3A%22Moss%22":   {field: "facets.70.value.raw", key: "70", value: "Moss"},
		"facets.-3.value.raw%3A%221%3A2%22":  {field: "facets.-3.value.raw", key: "-3", value: "1:2"},
		"price_usd%3A%28%7B7+TO+14%5D%29":    price("({7 TO 14])", priceRange{from: "7", to: "14", withTo: true}),
		"price_usd%3A%28%7B%2A+TO+5%5D%29":   price("({* TO 5])", priceRange{to: "5", withTo: true}),
		"price_usd%3A%28%7B7.5+TO+%2A%5D%29": price("({7.5 TO *])", priceRange{from: "7.5", withTo: true}),
	} {
		for _, sent := range []string{given, url.QueryEscape(given)} {
			if got := read(t, "facet="+sent, readChoices); !slices.Equal(got, []choice{want}) {
				t.Errorf("%s:\n got %+v\nwant %+v", sent, got, want)
			}
		}
	}
}

func TestAnyLabelSurvivesBeingSentBack(t *testing.T) {
	for _, label := range []string{`27" screen`, `back\slash\`, "100% wool", "A+B & C=D", "%41", "two\nlines", " padded ", "茶"} {
		given := valueFilter("facets.70.value.raw", label)
		for _, sent := range []string{given, url.QueryEscape(given)} {
			if got := read(t, "facet="+sent, readChoices); len(got) != 1 || got[0].value != label {
				t.Errorf("%q, sent as %s, is read as %+v", label, sent, got)
			}
		}
	}
}

func TestFiltersBecomeConditionsOnOneItem(t *testing.T) {
	const (
		price = `"listing.items.prices.offer.usd"`
		moss  = `{"term":{"listing.items.facets":"70:Moss"}}`
		rust  = `{"term":{"listing.items.facets":"70:Rust"}}`
		large = `{"term":{"listing.items.facets":"71:L"}}`
	)
	either := func(conditions ...string) string {
		return `{"bool":{"minimum_should_match":1,"should":[` + strings.Join(conditions, ",") + `]}}`
	}
	for query, want := range map[string]string{
		"categoryId=7":                `{"term":{"listing.items.categories":"7"}}`,
		"inStock=true":                `{"term":{"listing.items.in_stock":true}}`,
		"minPrice=5":                  `{"range":{` + price + `:{"gte":"5"}}}`,
		"maxPrice=19.99":              `{"range":{` + price + `:{"lte":"19.99"}}}`,
		"minPrice=5&maxPrice=5":       `{"range":{` + price + `:{"gte":"5","lte":"5"}}}`,
		"facet=price_usd:({7+TO+14])": either(`{"range":{` + price + `:{"gt":"7","lte":"14"}}}`),
		"facet=price_usd:([7+TO+14})": either(`{"range":{` + price + `:{"gte":"7","lt":"14"}}}`),
		"facet=price_usd:({*+TO+*])":  either(`{"exists":{"field":` + price + `}}`),

		`facet=facets.70.value.raw:"Moss"&facet=facets.71.value.raw:"L"&facet=facets.70.value.raw:"Rust"`: either(moss, rust) + "," + either(large),
	} {
		if got := asJSON(t, searchOf(t, "searchTerm=a&"+query).chosenExcept("")); got != "["+want+"]" {
			t.Errorf("%s:\n got %s\nwant [%s]", query, got, want)
		}
	}
	both := searchOf(t, `searchTerm=a&facet=facets.70.value.raw:"Moss"&facet=facets.71.value.raw:"L"`)
	if got := asJSON(t, both.chosenExcept("70")); got != "["+either(large)+"]" {
		t.Errorf("the counts of facet 70 do not ignore just its own choice: %s", got)
	}
}

func TestThePriceFacetHasFixedRangesThatCanBeChosen(t *testing.T) {
	from := "*"
	for i, to := range strings.Fields("5 10 20 30 50 75 100 200 300 500 750 1000") {
		label := "({" + from + " TO " + to + "])"
		if chosen, _ := parseChoice("price_usd:" + label); priceBuckets[i]["key"] != label || chosen.value != label {
			t.Errorf("range %d is %v and is chosen as %q, want %s", i, priceBuckets[i]["key"], chosen.value, label)
		}
		from = to
	}
	// The engine counts a price in a bucket if from <= price < to.
	if upTo5, upTo10 := priceBuckets[0], priceBuckets[1]; upTo5["to"].(float64) <= 5 || upTo10["from"] != upTo5["to"] {
		t.Errorf("a price of 5 is not counted in the first range alone: %v, %v", upTo5, upTo10)
	}
}

func TestOrderByChoosesTheFirstSortKeyAndTheIDComesLast(t *testing.T) {
	for query, want := range map[string][]string{
		"searchTerm=a":              {`"_score"`},
		"searchTerm=a&categoryId=7": {`"_score"`},
		"categoryId=7":              {`"category.10001-7.sequence"`},
		"categoryId=7&orderBy=1":    {`"manufacturer.`},
		"searchTerm=a&orderBy=2":    {`"name.`},
		"searchTerm=a&orderBy=3":    {`.usd"`, `"order":"asc"`},
		"searchTerm=a&orderBy=4":    {`.usd"`, `"order":"desc"`},
	} {
		keys := searchOf(t, query).sort()
		for _, part := range want {
			if !strings.Contains(asJSON(t, keys[0]), part) || keys[len(keys)-1] != "id.catentry" {
				t.Errorf("%s: want a first key with %s and the id last, got %s", query, part, asJSON(t, keys))
			}
		}
	}
}

func TestPagesOfASearchByRelevanceAskTheSameReplicas(t *testing.T) {
	first := searchOf(t, "searchTerm=tent&limit=12").search(nil, nil)
	second := searchOf(t, "searchTerm=tent&limit=12&offset=12").search(nil, nil)
	if first.Preference == "" || first.Preference != second.Preference {
		t.Errorf("the pages prefer the replicas %q and %q", first.Preference, second.Preference)
	}
	if body := asJSON(t, second.Body); !strings.Contains(body, `"from":12,`) || !strings.Contains(body, `"size":12,`) {
		t.Errorf("the second page asks for %s", body)
	}
}

func TestFacetLimitReplacesTheFacetsOwnLimit(t *testing.T) {
	brands := offeredFacet{attributeDocument{Facet: facetSettings{Limit: 2}}, transforms.BrandFacet, "manufacturer.raw"}
	for query, want := range map[string]string{
		"":                                 "AB",
		"facetLimit=1":                     "A",
		"facetLimit=0":                     "",
		"facetLimit=-1":                    "ABCD",
		"facetLimit=manufacturer.raw:3":    "ABC",
		"facetLimit=facets.70.value.raw:3": "AB",
		`facet=manufacturer.raw:"D"`:       "ABD",

		"facetLimit=manufacturer.raw:3&facetLimit=1": "ABC",
	} {
		facet := searchOf(t, "categoryId=7&"+query).facet(brands, []facetValue{{label: "A"}, {label: "B"}, {label: "C"}, {label: "D"}}, true)
		got := ""
		for _, entry := range facet.Entry {
			got += entry.Label
		}
		if got != want || facet.ExtendedData.AllReturned != (want == "ABCD") {
			t.Errorf("%s: got %q with allValuesReturned %t, want %q", query, got, facet.ExtendedData.AllReturned, want)
		}
	}
}
