package api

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
)

func TestMain(m *testing.M) { e2e.Main(m) }

var description = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromFile(testbed.Path("internal", "web", "api", "openapi.yaml"))
})

// client calls one instance's admin API, and validates each reply against the OpenAPI file.
type client struct {
	t       *testing.T
	env     string
	address string
}

func connect(t *testing.T, shop *e2e.Shop, p *e2e.Process) client {
	t.Helper()
	e2e.Eventually(t, "it listens", func() bool { return strings.Contains(p.Log(), "listening") })
	return client{t, shop.Env, p.Address}
}

// send makes a request given as a line such as "GET /readyz". ENV in the line is replaced by the shop's env.
func (c client) send(line, body string) (int, []byte) {
	c.t.Helper()
	method, path, _ := strings.Cut(strings.ReplaceAll(line, "ENV", c.env), " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, "http://"+c.address+path, strings.NewReader(body))
	testbed.Must(c.t, err)
	response, err := http.DefaultClient.Do(request)
	testbed.Must(c.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	testbed.Must(c.t, err)

	err = openapi3filter.ValidateResponse(c.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: c.route(request)},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(reply)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
	if err != nil {
		c.t.Fatalf("%s: the reply is not as described: %v\n%d %s", line, err, response.StatusCode, reply)
	}
	return response.StatusCode, reply
}

func (c client) route(request *http.Request) (route *routers.Route) {
	c.t.Helper()
	spec, err := description()
	testbed.Must(c.t, err)
	mux := http.NewServeMux()
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			mux.HandleFunc(method+" "+path, func(http.ResponseWriter, *http.Request) {
				route = &routers.Route{Spec: spec, Path: path, PathItem: item, Method: method, Operation: operation}
			})
		}
	}
	mux.ServeHTTP(httptest.NewRecorder(), request)
	if route == nil {
		c.t.Fatalf("%s %s is not described", request.Method, request.URL)
	}
	return route
}

func (c client) must(line, body string) []byte {
	c.t.Helper()
	status, reply := c.send(line, body)
	if status != http.StatusOK {
		c.t.Fatalf("%s: %d %s", line, status, reply)
	}
	return reply
}

func (c client) refuses(status int, says, line, body string) {
	c.t.Helper()
	got, reply := c.send(line, body)
	if got != status || !strings.Contains(decode[struct{ Error string }](c.t, reply).Error, says) {
		c.t.Errorf("%s %.200s: want %d and %q, got %d %s", line, body, status, says, got, reply)
	}
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	testbed.Must(t, json.Unmarshal(text, &value))
	return value
}

// report is the JSON report of a run, with the fields that a client of HCL's Ingest service would read.
type report struct {
	Start, End, Run, Failure                                               string
	Status                                                                 int
	Parameters, Attributes, Severities, Codes, Messages, Counter, Database map[string]string
	Locations, SQL                                                         map[string]map[string]string
	ConcurrentTasks, BucketSize, PageSize                                  map[string]int
	Details                                                                []struct{ Code, Subject, Detail string }
	Progress                                                               struct {
		Phase              string
		Percent, Documents int
	}
}

func (c client) start(store string) string {
	c.t.Helper()
	return decode[map[string]string](c.t, c.must("POST /connectors/ENV.reindex/run?envType=ENV&storeId="+store, ""))["runId"]
}

func (c client) rawReport(run string) []byte {
	c.t.Helper()
	return c.must("GET /connectors/ENV.reindex/runs/"+run+"/status", "")
}

func (c client) report(run string) report {
	c.t.Helper()
	return decode[report](c.t, c.rawReport(run))
}

func (c client) finished(run string) (r report) {
	c.t.Helper()
	e2e.Eventually(c.t, "the run ends", func() bool {
		r = c.report(run)
		return r.Status != -1
	})
	return r
}

func (c client) runs(query string) []report {
	c.t.Helper()
	return decode[[]report](c.t, c.must("GET /connectors/ENV.reindex/runs"+query, ""))
}
