// Package shopper calls `tidelta query` as a storefront would, and validates each reply against the OpenAPI file.
package shopper

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/goccy/go-json"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
)

// Description returns the Query API's parsed OpenAPI file.
var Description = sync.OnceValues(func() (*openapi3.T, error) { return openapi3.NewLoader().LoadFromData(query.OpenAPI) })

// Client sends HTTP requests to a `tidelta query` process.
type Client struct {
	Process *e2e.Process
	// Header is sent with each request.
	Header http.Header

	t testing.TB
}

// Start starts `tidelta query` for a shop, with no settings for the database or Kafka, to prove that it needs neither.
func Start(t testing.TB, shop *e2e.Shop) Client {
	t.Helper()
	address := e2e.FreeAddress(t)
	p := shop.In(t).With("TIDELTA_QUERY_LISTEN", address, "TIDELTA_DATABASE_URL", "", "TIDELTA_KAFKA_BROKERS", "").Launch("query")
	e2e.Eventually(t, "it listens", func() bool { return strings.Contains(p.Log(), "listening") || p.Exited() })
	p.Address = address
	return Client{Process: p, t: t}
}

// In returns a copy of the client that reports failures to a subtest.
func (c Client) In(t testing.TB) Client {
	c.t = t
	return c
}

// Reply is an HTTP response from the Query API.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Get sends a GET request, and validates the reply against the OpenAPI file. path is the full URL path, with any query string.
func (c Client) Get(path string) Reply {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, "http://"+c.Process.Address+path, nil)
	testbed.Must(c.t, err)
	if c.Header != nil {
		request.Header = c.Header.Clone()
	}
	response, err := http.DefaultClient.Do(request)
	testbed.Must(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(c.t, err)

	err = openapi3filter.ValidateResponse(c.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: c.route(request)},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
	if err != nil {
		c.t.Fatalf("%.500s: the reply is not as described: %.1000v\n%d %.2000s", path, err, response.StatusCode, body)
	}
	return Reply{response.StatusCode, response.Header, body}
}

func (c Client) route(request *http.Request) (route *routers.Route) {
	c.t.Helper()
	spec, err := Description()
	testbed.Must(c.t, err)
	mux := http.NewServeMux()
	for path, item := range spec.Paths.Map() {
		mux.HandleFunc(path, func(http.ResponseWriter, *http.Request) {
			route = &routers.Route{Spec: spec, Path: path, PathItem: item, Method: http.MethodGet, Operation: item.Get}
		})
	}
	mux.ServeHTTP(httptest.NewRecorder(), request)
	if route == nil {
		c.t.Fatalf("%s is not described", request.URL)
	}
	return route
}

// Call sends a GET request and decodes the reply. It fails the test unless the status is 200. path is relative to query.Root.
func Call[T any](c Client, path string) (value T) {
	c.t.Helper()
	reply := c.Get(query.Root + path)
	if reply.Status != http.StatusOK {
		c.t.Fatalf("%.500s: %d %s", path, reply.Status, reply.Body)
	}
	testbed.Must(c.t, json.Unmarshal(reply.Body, &value))
	return value
}

// Products calls /api/v2/products with a query string.
func (c Client) Products(parameters string) query.Products {
	c.t.Helper()
	return Call[query.Products](c, "/api/v2/products?"+parameters)
}

// Categories calls /api/v2/categories with a query string.
func (c Client) Categories(parameters string) []query.Category {
	c.t.Helper()
	return Call[query.Categories](c, "/api/v2/categories?"+parameters).Contents
}

// URLs calls /api/v2/urls with a query string.
func (c Client) URLs(parameters string) []query.URL {
	c.t.Helper()
	return Call[query.URLs](c, "/api/v2/urls?"+parameters).Contents
}

// Suggestions requests /store/<store>/sitecontent/<call>. The reply must have only one kind of suggestion.
func Suggestions[T any](c Client, store, call string) []T {
	c.t.Helper()
	views := Call[struct{ SuggestionView []struct{ Entry []T } }](c, "/store/"+store+"/sitecontent/"+call).SuggestionView
	if len(views) != 1 {
		c.t.Fatalf("%s gives %d views", call, len(views))
	}
	return views[0].Entry
}

// Refuses checks that a request for path fails with the given status, and that the error names the given parameter.
func (c Client) Refuses(status int, parameter, path string) {
	c.t.Helper()
	reply := c.Get(query.Root + path)
	var refusal query.Refusal
	testbed.Must(c.t, json.Unmarshal(reply.Body, &refusal))
	if reply.Status != status || refusal.Parameter != parameter || !strings.Contains(refusal.Message, parameter) {
		c.t.Errorf("%.300s: want %d for %q, got %d %.300s", path, status, parameter, reply.Status, reply.Body)
	}
}

// PartNumbers returns the entries' part numbers, separated by spaces.
func PartNumbers(entries []query.Entry) string {
	numbers := make([]string, len(entries))
	for i, e := range entries {
		numbers[i] = e.PartNumber
	}
	return strings.Join(numbers, " ")
}
