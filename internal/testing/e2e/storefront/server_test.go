package storefront

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
)

const kitchen = "storeId=1&catalogId=10001&categoryId=7"

// everyCall has one URL path for each kind of Query API request, relative to query.Root.
var everyCall = []string{
	"/api/v2/products?" + kitchen,
	"/api/v2/products?storeId=1&searchTerm=jacket",
	"/api/v2/products?storeId=1&catalogId=10001&id=600",
	"/api/v2/categories?storeId=1&depthAndLimit=*",
	"/api/v2/urls?storeId=1&identifier=jackets&identifier=ridge-tent",
	"/store/1/sitecontent/suggestions",
	"/store/1/sitecontent/keywordSuggestionsByTerm/sto",
	"/store/1/sitecontent/productSuggestionsBySearchTerm/sto",
}

func numbered(format string, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func wrongParameters(_ *testing.T, _ *e2e.Shop, api shopper.Client) {
	const products, page = "/api/v2/products?", "/api/v2/products?" + kitchen + "&"
	for parameter, calls := range map[string][]string{
		"storeId":          {products + "id=1", products + "id=1&storeId=x", products + "id=1&storeId=10501", "/store/1,2/sitecontent/suggestions"},
		"langId":           {page + "langId=-2", page + "langId=en"},
		"catalogId":        {products + "storeId=2&catalogId=10502&id=1"},
		"currency":         {page + "currency=u.d"},
		"categoryId":       {products + "storeId=1&categoryId=7.0", products + "storeId=1&categoryId=99999999999999999999"},
		"id":               {products + "storeId=1&id=a", products + "storeId=1" + numbered("&id=%d", 201)},
		"limit":            {page + "limit=501", page + "limit=-1", page + "limit=1e2", "/store/1/sitecontent/keywordSuggestionsByTerm/a?limit=51"},
		"offset":           {page + "offset=9951"},
		"orderBy":          {page + "orderBy=5"},
		"minPrice":         {page + "minPrice=NaN"},
		"maxPrice":         {page + "maxPrice=1,5"},
		"inStock":          {page + "inStock=maybe"},
		"physicalStoreId":  {page + "physicalStoreId=3", page + "physicalStoreId=99"},
		"facetLimit":       {page + "facetLimit=many"},
		"depthAndLimit":    {"/api/v2/categories?storeId=1&depthAndLimit=1,x", "/api/v2/categories?storeId=1&depthAndLimit=1" + strings.Repeat(",1", 20)},
		"parentCategoryId": {"/api/v2/categories?storeId=1&id=1&parentCategoryId=1"},
		"identifier":       {"/api/v2/urls?storeId=1"},
		"suggestType":      {"/store/1/sitecontent/suggestions?suggestType=Articles"},
		"term":             {"/store/1/sitecontent/productSuggestionsBySearchTerm/" + strings.Repeat("a", 257)},
		"searchTerm":       {products + "storeId=1", page + "searchTerm=100%", page + "searchTerm=%FF", page + "searchTerm=" + strings.Repeat("a+", 33)},
		"facet": {
			page + "facet=Moss", page + "facet=name.raw:%22Poncho%22", page + "facet=facets.15.value.raw:%222%22", page + "facet=price_eur:({1+TO+2])",
			page + numbered("&facet=manufacturer.raw:%%22%d%%22", 101),
		},
	} {
		for _, call := range calls {
			api.Refuses(http.StatusBadRequest, parameter, call)
		}
	}
	api.Refuses(http.StatusForbidden, "contractId", page+"contractId=4000000000000000002")
	api.Products(kitchen + "&limit=500&offset=9500&searchTerm=" + strings.Repeat("a+", 32) + numbered("&facet=manufacturer.raw:%%22%d%%22", 100))
}

// behindProxy starts another `tidelta query`, whose requests to the engine go through a proxy.
func behindProxy(t *testing.T, shop *e2e.Shop) (*e2e.EngineProxy, shopper.Client) {
	proxied := shop.With()
	proxy := proxied.ProxyEngine()
	return proxy, shopper.Start(t, proxied)
}

func roundTrips(t *testing.T, shop *e2e.Shop, _ shopper.Client) {
	proxy, api := behindProxy(t, shop)
	api.Products(kitchen) // warm up: the first request for a store also loads the store's settings
	var trips atomic.Int32
	proxy.Intercept(func(http.ResponseWriter, *http.Request, []byte) bool { trips.Add(1); return false })
	for _, more := range []string{"", "&facet=manufacturer.raw:%22Emberkiln%22&physicalStoreId=1", "&searchTerm=brew", "&searchTerm=ketle"} {
		if total, made := api.Products(kitchen+more).Total, trips.Swap(0); total == 0 || made > 2 {
			t.Errorf("%q finds %d in %d round trips", more, total, made)
		}
	}
	api.Refuses(http.StatusBadRequest, "limit", "/api/v2/products?limit=501&"+kitchen)
	equal(t, "round trips for what is past a limit", trips.Load(), 0)
}

func engineDown(t *testing.T, shop *e2e.Shop, _ shopper.Client) {
	proxy, api := behindProxy(t, shop)
	before := api.Products(kitchen)
	proxy.Intercept(func(http.ResponseWriter, *http.Request, []byte) bool { panic(http.ErrAbortHandler) })
	for _, call := range everyCall {
		reply := api.Get(query.Root + call)
		equal(t, call, fmt.Sprint(reply.Status, reply.Header["Retry-After"], bytes.Contains(reply.Body, []byte("127.0.0.1"))), "503 [1] false")
	}
	equal(t, "alive and ready", []int{api.Get("/healthz").Status, api.Get("/readyz").Status}, []int{200, 503})
	proxy.Intercept(nil)
	equal(t, "ready again", api.Get("/readyz").Status, 200)
	equal(t, "the page again", api.Products(kitchen), before)

	unbuilt := shopper.Start(t, shop.With("TIDELTA_ENV", "unbuilt"+shop.Env))
	equal(t, "before the first build", []int{unbuilt.Get("/readyz").Status, unbuilt.Get(query.Root + everyCall[0]).Status}, []int{503, 503})
}

func swapIsNeverSeen(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	replies := func() []string {
		return each(everyCall, func(call string) string { return string(api.Get(query.Root + call).Body) })
	}
	before, old := replies(), shop.Aliases()["1.product"]
	rebuild := shop.Launch("rebuild", "--store", "1")
	e2e.Eventually(t, "the rebuild ends", func() bool {
		ended := rebuild.Exited()
		equal(t, "the replies", replies(), before)
		return ended || t.Failed()
	})
	if rebuild.Exit() != 0 || shop.Aliases()["1.product"] == old {
		t.Error("there was no swap")
	}
}

func manualsQueries(t *testing.T, shop *e2e.Shop, _ shopper.Client) {
	manual, err := os.ReadFile(testbed.Path("docs", "start", "storefront.md"))
	testbed.Must(t, err)
	var found []string
	for _, request := range regexp.MustCompile("(?s)POST /auth(\\S+)\n(.*?)```").FindAllStringSubmatch(string(manual), 5) {
		var reply struct{ Hits struct{ Hits []e2e.Hit } }
		shop.MustEngine(http.MethodPost, "/"+shop.Env+request[1], request[2], &reply)
		found = append(found, strings.Join(each(reply.Hits.Hits, func(h e2e.Hit) string { return h.ID[strings.LastIndexByte(h.ID, '-')+1:] }), " "))
	}
	equal(t, "the ids", found, []string{"410", "300", "300 301 302", "2 3 8", "4"})
}

func overHTTP(t *testing.T, shop *e2e.Shop, plain shopper.Client) {
	const traceID, origin = "74726163652d6f662d612d73686f7021", "https://shop.example" // the id spells "trace-of-a-shop!"
	var spans atomic.Value
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("trace-of-a-shop!")) {
			spans.Store(string(body))
		}
	}))
	defer collector.Close()
	api := shopper.Start(t, shop.With("TIDELTA_QUERY_ORIGINS", origin, "TIDELTA_API_TOKEN", "the-admin-token",
		"OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL, "OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf"))
	send := func(c shopper.Client, method, path string, headers ...string) (*http.Response, []byte) {
		request, err := http.NewRequestWithContext(t.Context(), method, "http://"+c.Process.Address+path, nil)
		testbed.Must(t, err)
		for i := 0; i < len(headers); i += 2 {
			request.Header.Set(headers[i], headers[i+1])
		}
		response, err := http.DefaultClient.Do(request)
		testbed.Must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		testbed.Must(t, err)
		return response, body
	}
	page := query.Root + "/api/v2/products?searchTerm=kettle&" + kitchen
	allowed := func(c shopper.Client, method, path, from string) string {
		response, _ := send(c, method, path, "Origin", from) //nolint:bodyclose // send has closed the body
		return response.Header.Get("Access-Control-Allow-Origin")
	}
	equal(t, "allowed origins", []string{
		allowed(api, "GET", page, origin), allowed(api, "OPTIONS", page, origin),
		allowed(api, "GET", page, origin+".other.example"), allowed(api, "GET", "/metrics", origin), allowed(plain, "GET", page, origin),
	}, []string{origin, origin, "", "", ""})

	_, packed := send(api, "GET", page, "Accept-Encoding", "gzip", "Traceparent", "00-"+traceID+"-0000000000000001-01") //nolint:bodyclose // send has closed the body
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	testbed.Must(t, err)
	unpacked, err := io.ReadAll(reader)
	testbed.Must(t, err)
	equal(t, "the gzipped page", string(unpacked), string(api.Get(page).Body))

	const counted = `tidelta_query_seconds_count{call="products",status="200"} 4`
	e2e.Eventually(t, "the calls are counted", func() bool { return bytes.Contains(api.Get("/metrics").Body, []byte(counted)) })
	api.Process.Stop() // stopping flushes the spans to the collector
	if text, _ := spans.Load().(string); !strings.Contains(text, "GET "+query.Root+"/api/v2/products") || !strings.Contains(text, "msearch") || strings.Contains(text, "kettle") {
		t.Errorf("want the call and its round trips in the caller's trace, without the shopper's text: %q", text)
	}
	shop.With("TIDELTA_QUERY_ORIGINS", origin+"/").Fails(2, "TIDELTA_QUERY_ORIGINS", "query")
}
