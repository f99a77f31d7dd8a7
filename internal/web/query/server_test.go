package query

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/goccy/go-json"
	"go.opentelemetry.io/otel/trace/noop"

	"tidelta/internal/testing/testbed"
)

func TestOpenAPIDescribesExactlyTheCalls(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromData(OpenAPI)
	testbed.Must(t, err)
	testbed.Must(t, spec.Validate(t.Context()))
	server, err := NewServer(Config{}, nil, noop.Tracer{})
	testbed.Must(t, err)
	if described, served := slices.Sorted(maps.Keys(spec.Paths.Map())), slices.Sorted(slices.Values(server.patterns)); !slices.Equal(described, served) {
		t.Errorf("described: %q\nserved: %q", described, served)
	}
	for method, want := range map[string]int{http.MethodGet: http.StatusNotFound, http.MethodPost: http.StatusMethodNotAllowed} {
		reply := httptest.NewRecorder()
		server.Handler().ServeHTTP(reply, httptest.NewRequest(method, "/connectors/auth.reindex/run", nil))
		if reply.Code != want {
			t.Errorf("%s of the admin API gives %d, want %d", method, reply.Code, want)
		}
	}
}

func TestOpenAPIDescribesTheRefusalOfACallThatIsTooLarge(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromData(OpenAPI)
	testbed.Must(t, err)
	schema := spec.Components.Responses["Wrong"].Value.Content.Get("application/json").Schema.Value
	for _, parameter := range []string{"limit", ""} {
		reply := httptest.NewRecorder()
		new(Server).reply(reply, nil, nil, (&allowance{parameter: parameter}).tooLarge())
		var body any
		testbed.Must(t, json.Unmarshal(reply.Body.Bytes(), &body))
		if err := schema.VisitJSON(body); err != nil || reply.Code != http.StatusBadRequest {
			t.Errorf("%d %s does not fit the schema of 400: %v", reply.Code, reply.Body, err)
		}
	}
	if schema.VisitJSON(map[string]any{"error": "limit must be a whole number"}) == nil {
		t.Error("the schema lets another refusal leave out its parameter")
	}
}
