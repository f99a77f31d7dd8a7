package api

import (
	_ "embed"
	"net/http"
	"net/url"
	"strconv"

	"tidelta/internal/index"
	"tidelta/internal/inspect/status"
	"tidelta/sql/state"
)

//go:embed openapi.yaml
var openAPI []byte

// Endpoints serves /status, /explain and the HTTP API of HCL's Ingest service. It keeps no state, so all instances agree.
type Endpoints struct {
	status.Pipeline
	Builder    *index.Builder
	explaining chan struct{} // a semaphore that limits concurrent /explain requests
}

// NewEndpoints returns the endpoints of an installation.
func NewEndpoints(pipeline status.Pipeline, builder *index.Builder) *Endpoints {
	return &Endpoints{pipeline, builder, make(chan struct{}, maxExplanations)}
}

// Mount registers the endpoints and their OpenAPI description on the server.
func (e *Endpoints) Mount(s *Server) {
	s.Handle("POST /connectors/{connector}/run", e.connector("reindex", e.startRun))
	s.Handle("GET /connectors/{connector}/runs", e.connector("reindex", e.listRuns))
	s.Handle("GET /connectors/{connector}/runs/{runId}/status", e.connector("reindex", e.runStatus))
	s.Handle("POST /connectors/{connector}/runs/{runId}/cancel", e.connector("reindex", e.cancelRun))
	s.Handle("POST /connectors/{connector}/data", e.connector("category", e.pushCategories))
	s.Handle("DELETE /connectors/{connector}/data/{uniqueId}", e.connector("category", e.deleteCategory))
	s.Handle("GET /status", e.Installed(func(r *http.Request) (any, error) { return e.Read(r.Context()) }))
	s.Handle("GET /explain", e.Installed(func(r *http.Request) (any, error) { return e.Explain(r, "q") }))
	s.Handle("GET /openapi.yaml", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI) // fails only if the client has gone
	}))
}

func (e *Endpoints) connector(name string, endpoint Endpoint) Endpoint {
	return func(r *http.Request) (any, error) {
		if got, want := r.PathValue("connector"), e.Env+"."+name; got != want {
			return nil, Errorf(http.StatusNotFound, "the connector for this call is %s, not %.80q", want, got)
		}
		query, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return nil, Errorf(http.StatusBadRequest, "the query cannot be read: %w", err)
		}
		for _, env := range query["envType"] {
			if env != e.Env {
				return nil, Errorf(http.StatusBadRequest, "envType must be %s, this installation's TIDELTA_ENV, not %.80q", e.Env, env)
			}
		}
		return e.Installed(endpoint)(r)
	}
}

// Installed wraps an endpoint, so that it answers 503 unless the database has been set up for this instance's env.
func (e *Endpoints) Installed(endpoint Endpoint) Endpoint {
	return func(r *http.Request) (any, error) {
		if _, err := state.ReadInstallation(r.Context(), e.DB, e.Env); err != nil {
			return nil, Errorf(http.StatusServiceUnavailable, "%w", err)
		}
		return endpoint(r)
	}
}

func storeID(r *http.Request) (int64, error) {
	given := r.URL.Query()["storeId"]
	if len(given) != 1 {
		return 0, Errorf(http.StatusBadRequest, "give storeId once in the query, as ?storeId=1")
	}
	return wholeNumber("storeId", given[0])
}

func wholeNumber(name, text string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, Errorf(http.StatusBadRequest, "%s must be a whole number, not %.80q", name, text)
	}
	return number, nil
}
