package api

import (
	_ "embed"
	"net/http"
	"net/url"
	"strconv"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/state"
)

//go:embed openapi.yaml
var openAPI []byte

// Ingest answers the calls that scripts make to HCL's Ingest service. Its state is rows in the
// database, so every instance gives the same answers.
type Ingest struct {
	Env     string
	DB      *sql.DB
	Builder *index.Builder
}

// Mount serves the endpoints and their description.
func (in *Ingest) Mount(s *Server) {
	for pattern, endpoint := range map[string]Endpoint{
		"POST /connectors/{connector}/run":                 in.connector("reindex", in.startRun),
		"GET /connectors/{connector}/runs":                 in.connector("reindex", in.listRuns),
		"GET /connectors/{connector}/runs/{runId}/status":  in.connector("reindex", in.runStatus),
		"POST /connectors/{connector}/runs/{runId}/cancel": in.connector("reindex", in.cancelRun),
		"POST /connectors/{connector}/data":                in.connector("category", in.pushCategories),
		"DELETE /connectors/{connector}/data/{uniqueId}":   in.connector("category", in.deleteCategory),
	} {
		s.Handle(pattern, endpoint)
	}
	s.Handle("GET /openapi.yaml", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI) // fails only if the client has gone
	}))
}

// connector lets through the calls that are meant for this installation.
func (in *Ingest) connector(name string, endpoint Endpoint) Endpoint {
	return func(r *http.Request) (any, error) {
		if got, want := r.PathValue("connector"), in.Env+"."+name; got != want {
			return nil, Errorf(http.StatusNotFound, "the connector for this call is %s, not %.80q", want, got)
		}
		query, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return nil, Errorf(http.StatusBadRequest, "the query cannot be read: %w", err)
		}
		for _, env := range query["envType"] {
			if env != in.Env {
				return nil, Errorf(http.StatusBadRequest, "envType must be %s, this installation's TIDELTA_ENV, not %.80q", in.Env, env)
			}
		}
		if _, err := state.ReadInstallation(r.Context(), in.DB, in.Env); err != nil {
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
