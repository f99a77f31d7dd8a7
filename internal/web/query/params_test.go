package query

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"go.opentelemetry.io/otel/trace/noop"

	"tidelta/internal/search"
	"tidelta/internal/testing/testbed"
)

const (
	productsCall    = "/api/v2/products?"
	categoryPage    = productsCall + "storeId=1&categoryId=7&"
	categoriesCall  = "/api/v2/categories?storeId=1&"
	urlsCall        = "/api/v2/urls?storeId=1&"
	suggestionsCall = "/store/1/sitecontent/suggestions?"
	keywordsCall    = "/store/1/sitecontent/keywordSuggestionsByTerm/"
	productsByTerm  = "/store/1/sitecontent/productSuggestionsBySearchTerm/"
)

// withEngineDown returns the Query API's handler, connected to an engine that fails every request. An HTTP request with valid
// parameters therefore gets 503. Any other status shows that the API answered without asking the engine.
func withEngineDown(t *testing.T) http.Handler {
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(down.Close)
	engine, err := search.New(search.Config{URL: down.URL})
	testbed.Must(t, err)
	server, err := NewServer(Config{}, New(engine, "auth"), noop.Tracer{})
	testbed.Must(t, err)
	return server.Handler()
}

func get(handler http.Handler, call string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, Root+call, nil))
	return reply
}

func numbered(format string, count int) string {
	var all strings.Builder
	for n := range count {
		fmt.Fprintf(&all, format, n+1)
	}
	return all.String()
}

func read[T any](t *testing.T, query string, reader func(*params) T) T {
	t.Helper()
	p := &params{values: parameters(httptest.NewRequest(http.MethodGet, "/?"+query, nil))}
	got := reader(p)
	if p.err != nil {
		t.Errorf("%.100s is refused: %v", query, p.err)
	}
	return got
}

func TestParametersWithinTheirLimitsAreAccepted(t *testing.T) {
	handler := withEngineDown(t)
	for _, call := range []string{
		categoryPage + "limit=0",
		categoryPage + "limit=500&offset=9500",
		categoryPage + "offset=9950",
		categoryPage + "limit=0&offset=10000",
		categoryPage + "orderBy=4",
		categoryPage + "profileName=HCL_V2_findProductsByCategory&unknown=%FF",
		categoryPage + "langId=&catalogId=&currency=&contractId=&limit=&offset=&orderBy=&facet=&facetLimit=&minPrice=&inStock=&id=",
		categoryPage + "storeId=1&categoryId=7",
		categoryPage + "facetLimit=10000",
		categoryPage + numbered("&facet=manufacturer.raw:%%22%d%%22", 100),
		categoryPage + numbered("&facetLimit=facets.%d.value.raw:1", 100),
		productsCall + "storeId=1&searchTerm=" + strings.Repeat("é", 256),
		productsCall + "storeId=1&searchTerm=" + numbered("w%d+", 32),
		productsCall + "storeId=1&searchTerm=" + strings.Repeat("茶", 32),
		productsCall + "storeId=1&searchTerm=" + url.QueryEscape(`100% "a" AND (b OR -c*)`),
		productsCall + "storeId=1" + numbered("&id=%d", 200),
		productsCall + "storeId=1" + numbered("&partNumber=P%d", 200),
		productsCall + "storeId=1&id=7000000000000000001&id=-5&partNumber=A,B",
		categoriesCall,
		categoriesCall + "parentCategoryId=1&depthAndLimit=*",
		categoriesCall + "id=1" + numbered("&identifier=C%d", 200),
		categoriesCall + "depthAndLimit=1" + strings.Repeat(",1", 19),
		urlsCall + numbered("&identifier=k%d", 200),
		suggestionsCall,
		suggestionsCall + "suggestType=Brand&suggestType=Category&limit=10000",
		keywordsCall + "a?limit=50",
		productsByTerm + "a?pageSize=50",
		productsByTerm + "*?searchTerm=a",
		productsByTerm + "*",
		productsByTerm + "*?searchTerm=",
	} {
		if reply := get(handler, call); reply.Code != http.StatusServiceUnavailable || reply.Header().Get("Retry-After") == "" {
			t.Errorf("%.150s: want 503 from the engine, with Retry-After; got %d %s", call, reply.Code, reply.Body)
		}
	}
}

func TestARefusalNamesTheParameterAndSaysWhatIsAllowed(t *testing.T) {
	handler := withEngineDown(t)
	for _, c := range []struct{ call, parameter, says string }{
		{productsCall + "categoryId=7", "storeId", "required"},
		{productsCall + "storeId=&id=1", "storeId", "required"},
		{productsCall + "storeId=one&id=1", "storeId", "whole number"},
		{categoryPage + "storeId=2", "storeId", "limit of 1"},
		{"/api/v2/categories", "storeId", "required"},
		{"/api/v2/urls?identifier=a", "storeId", "required"},
		{"/store/one/sitecontent/suggestions?storeId=1", "storeId", `"one"`},
		{categoryPage + "langId=en_US", "langId", "whole number"},
		{categoryPage + "catalogId=1.5", "catalogId", "whole number"},
		{categoryPage + "contractId=9223372036854775808", "contractId", "whole number"},
		{categoryPage + "currency=US", "currency", "three letters"},
		{categoryPage + "currency=EURO", "currency", "three letters"},
		{categoryPage + "currency=978", "currency", "three letters"},

		{productsCall + "storeId=1", "searchTerm", "or else categoryId, id or partNumber"},
		{productsCall + "storeId=1&searchTerm=+", "searchTerm", "required"},
		{categoryPage + "searchTerm=" + strings.Repeat("é", 257), "searchTerm", "256 characters"},
		{categoryPage + "searchTerm=" + numbered("w%d+", 33), "searchTerm", "32 words"},
		{categoryPage + "searchTerm=" + strings.Repeat("茶", 33), "searchTerm", "32 words"},
		{categoryPage + "searchTerm=100%", "searchTerm", "%25"},
		{categoryPage + "searchTerm=caf%E9", "searchTerm", "UTF-8"},
		{productsCall + "storeId=1&categoryId=Tents", "categoryId", `"Tents"`},
		{categoryPage + "limit=501", "limit", "0 to 500"},
		{categoryPage + "limit=-1", "limit", "0 to 500"},
		{categoryPage + "limit=2.5", "limit", "whole number"},
		{categoryPage + "offset=-1", "offset", "from 0"},
		{categoryPage + "offset=9951", "offset", "0 to 9950"},
		{categoryPage + "limit=500&offset=9501", "offset", "0 to 9500"},
		{categoryPage + "orderBy=5", "orderBy", "0 to 4"},
		{categoryPage + "orderBy=price", "orderBy", "0 to 4"},
		{categoryPage + "minPrice=19,99", "minPrice", "number"},
		{categoryPage + "maxPrice=Infinity", "maxPrice", "number"},
		{categoryPage + "inStock=yes", "inStock", "true or false"},
		{categoryPage + "physicalStoreId=Leeds", "physicalStoreId", "whole number"},
		{categoryPage + "facet=Moss", "facet", `"Moss"`},
		{categoryPage + "facet=name.raw:%22Poncho%22", "facet", "as a reply gave it"},
		{categoryPage + "facet=manufacturer.raw:Acme", "facet", "as a reply gave it"},
		{categoryPage + "facet=manufacturer.raw:%22a%22+OR+%22b%22", "facet", "as a reply gave it"},
		{categoryPage + "facet=facets.colour.value.raw:%22Moss%22", "facet", "as a reply gave it"},
		{categoryPage + "facet=price_usd:({a+TO+14])", "facet", "as a reply gave it"},
		{categoryPage + "facet=price_us:({7+TO+14])", "facet", "as a reply gave it"},
		{categoryPage + numbered("&facet=manufacturer.raw:%%22%d%%22", 101), "facet", "limit of 100"},
		{categoryPage + "facetLimit=-2", "facetLimit", "from -1"},
		{categoryPage + "facetLimit=10001", "facetLimit", "to 10000"},
		{categoryPage + "facetLimit=manufacturer.raw", "facetLimit", "colon"},
		{categoryPage + numbered("&facetLimit=facets.%d.value.raw:1", 101), "facetLimit", "limit of 100"},

		{productsCall + "storeId=1&id=1&id=two", "id", `"two"`},
		{productsCall + "storeId=1" + numbered("&id=%d", 201), "id", "limit of 200"},
		{productsCall + "storeId=1" + numbered("&partNumber=P%d", 201), "partNumber", "limit of 200"},
		{productsCall + "storeId=1&partNumber=" + strings.Repeat("P", 257), "partNumber", "256 characters"},

		{categoriesCall + "id=Tents", "id", "whole number"},
		{categoriesCall + numbered("&identifier=C%d", 201), "identifier", "limit of 200"},
		{categoriesCall + "parentCategoryId=top", "parentCategoryId", "whole number"},
		{categoriesCall + "parentCategoryId=1&identifier=Tents", "parentCategoryId", "id or identifier"},
		{categoriesCall + "depthAndLimit=11,-2", "depthAndLimit", "-1 for no limit"},
		{categoriesCall + "depthAndLimit=11,,11", "depthAndLimit", "11,11"},
		{categoriesCall + "depthAndLimit=1" + strings.Repeat(",1", 20), "depthAndLimit", "limit of 20"},

		{urlsCall + "identifier=", "identifier", "required"},
		{urlsCall + numbered("&identifier=k%d", 201), "identifier", "limit of 200"},

		{suggestionsCall + "suggestType=Keyword", "suggestType", "Category or Brand"},
		{suggestionsCall + "limit=10001", "limit", "0 to 10000"},
		{keywordsCall + "a?limit=51", "limit", "0 to 50"},
		{productsByTerm + "a?pageSize=51", "pageSize", "0 to 50"},
		{keywordsCall + "%20", "term", "required"},
		{productsByTerm + strings.Repeat("a", 257), "term", "256 characters"},
		{productsByTerm + "*?searchTerm=" + strings.Repeat("a", 257), "searchTerm", "256 characters"},
	} {
		reply := get(handler, c.call)
		var body map[string]string
		testbed.Must(t, json.Unmarshal(reply.Body.Bytes(), &body))
		namesIt := body["parameter"] == c.parameter && strings.HasPrefix(body["error"], c.parameter+" ")
		if reply.Code != http.StatusBadRequest || !namesIt || !strings.Contains(body["error"], c.says) {
			t.Errorf("%.150s: want 400 about %s with %q, got %d %v", c.call, c.parameter, c.says, reply.Code, body)
		}
	}
}

func TestAProductSearchHasItsParametersOrTheirDefaults(t *testing.T) {
	type request = searchRequest
	for query, want := range map[string]request{
		"categoryId=7":                               {category: "7", limit: 50, order: byRelevance},
		"categoryId=007&limit=12&offset=24":          {category: "7", limit: 12, offset: 24},
		"categoryId=7&limit=&orderBy=1":              {category: "7", limit: 50, order: byBrand},
		"categoryId=7&limit=0&orderBy=2":             {category: "7", order: byName},
		"categoryId=7&limit=0&orderBy=3":             {category: "7", order: byPriceUp},
		"categoryId=7&limit=0&orderBy=4":             {category: "7", order: byPriceDown},
		"categoryId=7&limit=0&minPrice=5":            {category: "7", minPrice: "5"},
		"categoryId=7&limit=0&maxPrice=19.99":        {category: "7", maxPrice: "19.99"},
		"categoryId=7&limit=0&inStock=true":          {category: "7", inStock: true},
		"categoryId=7&limit=0&inStock=false":         {category: "7"},
		"categoryId=7&limit=0&physicalStoreId=10005": {category: "7", location: "10005"},
		"limit=0&searchTerm=+men's+1.5l-tent%21+":    {text: shopperText{typed: "men's 1.5l-tent!", words: []string{"men's", "1.5l", "tent"}}},
	} {
		want.facetLimits = map[string]int{}
		if got := read(t, query, readSearchRequest); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", query, got, want)
		}
	}
}

func TestRepeatedIDsKeepTheOrderAsked(t *testing.T) {
	for query, want := range map[string][]string{
		"id=3&id=1&id=2":               {"3", "1", "2"},
		"id=3&id=&id=1&id=3":           {"3", "1"},
		"id=1&id=2&id=01&id=%2B2":      {"1", "2"},
		"id=7000000000000000001&id=-1": {"7000000000000000001", "-1"},
		"other=1":                      nil,
	} {
		if got := read(t, query, func(p *params) []string { return p.ids("id") }); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestAURLKeywordCountsOnceWithOrWithoutItsSlash(t *testing.T) {
	for query, want := range map[string][]string{
		"identifier=a&identifier=/a":              {"a"},
		"identifier=/b&identifier=a&identifier=b": {"b", "a"},
	} {
		if got := read(t, query, readURLKeywords); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestARepeatedSuggestTypeCountsOnce(t *testing.T) {
	for query, want := range map[string][]string{
		"suggestType=":                                 {"Category", "Brand"},
		"suggestType=Brand,Brand":                      {"Brand"},
		"suggestType=Brand&suggestType=Category,Brand": {"Brand", "Category"},
	} {
		if got := read(t, query, readSuggestTypes); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestFacetLimitAppliesToAllFacetsOrToOne(t *testing.T) {
	for query, want := range map[string]map[string]int{
		"facetLimit=3":                  {"": 3},
		"facetLimit=-1":                 {"": noLimit},
		"facetLimit=manufacturer.raw:5": {"manufacturer.raw": 5},
		"facetLimit=0&facetLimit=facets.9.value.raw%3A-1": {"": 0, "facets.9.value.raw": noLimit},
	} {
		if got := read(t, query, readFacetLimits); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
}

func TestDepthAndLimitHasALimitForEachLevel(t *testing.T) {
	for value, want := range map[string][]int{
		"":      nil,
		"0":     {0},
		"11,11": {11, 11},
		"-1,+3": {noLimit, 3},
		"*":     slices.Repeat([]int{noLimit}, 20),
		"5,*":   append([]int{5}, slices.Repeat([]int{noLimit}, 19)...),
	} {
		if got := read(t, "depthAndLimit="+value, readDepthAndLimit); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}

func TestSuggestionsByTermTakeSearchTermAndPageSizeInPlaceOfTermAndLimit(t *testing.T) {
	for query, want := range map[string]string{
		"term=jac":                    "jac 10",
		"term=jac&limit=3":            "jac 3",
		"term=jac&pageSize=4":         "jac 4",
		"term=jac&limit=3&pageSize=4": "jac 4",
		"term=*&searchTerm=jac":       "jac 10",
		"term=sto&searchTerm=jac":     "sto 10",
	} {
		got := read(t, query, func(p *params) string {
			text, limit := readUnfinished(p)
			if !text.unfinished {
				t.Errorf("%s: the last word counts as finished", query)
			}
			return fmt.Sprint(text.typed, " ", limit)
		})
		if got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}
