package query

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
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
