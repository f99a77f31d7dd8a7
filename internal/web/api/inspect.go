package api

import (
	"errors"
	"net/http"

	"tidelta/internal/index"
	"tidelta/internal/inspect/explain"
	"tidelta/internal/inspect/status"
	"tidelta/sql/state"
)

// maxExplanations limits how many run at once, since each builds documents and may read through Kafka's backlog.
const maxExplanations = 2

// Inspect answers as `tidelta status --json` and `tidelta explain --json` do.
type Inspect struct {
	status.Pipeline
	Builder *index.Builder
	turns   chan struct{} // a semaphore for the explanations under way
}

// NewInspect returns the endpoints of an installation.
func NewInspect(pipeline status.Pipeline, builder *index.Builder) *Inspect {
	return &Inspect{Pipeline: pipeline, Builder: builder, turns: make(chan struct{}, maxExplanations)}
}

// Mount serves /status and /explain.
func (in *Inspect) Mount(s *Server) {
	s.Handle("GET /status", in.Installed(func(r *http.Request) (any, error) { return in.Read(r.Context()) }))
	s.Handle("GET /explain", in.Installed(func(r *http.Request) (any, error) { return in.Explain(r, "q") }))
}

// Installed keeps an instance that was started with the wrong env from acting on another's tables.
func (in *Inspect) Installed(endpoint Endpoint) Endpoint {
	return func(r *http.Request) (any, error) {
		if _, err := state.ReadInstallation(r.Context(), in.DB, in.Env); err != nil {
			return nil, Errorf(http.StatusServiceUnavailable, "%w", err)
		}
		return endpoint(r)
	}
}

// Sources are what explanations are made from.
func (in *Inspect) Sources() explain.Sources {
	return explain.Sources{Env: in.Env, DB: in.DB, Kafka: in.Kafka, Engine: in.Engine, Builder: in.Builder}
}

// Sought returns the parameter that names an entry or a category.
func Sought(r *http.Request, parameter string) (string, error) {
	text := r.URL.Query().Get(parameter)
	if text == "" || len(text) > explain.MaxText {
		return "", Errorf(http.StatusBadRequest, "%s must be a name, a part number or an id, of at most %d bytes", parameter, explain.MaxText)
	}
	return text, nil
}

// Explain explains what a parameter names, in the stores that storeId names or else in all.
func (in *Inspect) Explain(r *http.Request, parameter string) (report explain.Report, err error) {
	text, err := Sought(r, parameter)
	if err != nil {
		return report, err
	}
	var stores []int64
	for _, given := range r.URL.Query()["storeId"] {
		store, err := wholeNumber("storeId", given)
		if err != nil {
			return report, err
		}
		stores = append(stores, store)
	}
	select {
	case in.turns <- struct{}{}:
		defer func() { <-in.turns }()
	case <-r.Context().Done():
		return report, r.Context().Err()
	}
	if report, err = explain.Entry(r.Context(), in.Sources(), text, stores...); errors.Is(err, index.ErrNoSuchStore) {
		err = Errorf(http.StatusBadRequest, "storeId: %w", err)
	}
	return report, err
}
