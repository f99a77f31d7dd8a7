package api

import (
	"errors"
	"net/http"

	"tidelta/internal/index"
	"tidelta/internal/inspect/explain"
)

const maxExplanations = 2 // limits concurrent explain requests, since each builds documents and may read Kafka's backlog

// Sources returns what package explain reads from.
func (e *Endpoints) Sources() explain.Sources {
	return explain.Sources{Env: e.Env, DB: e.DB, Kafka: e.Kafka, Engine: e.Engine, Builder: e.Builder}
}

// SearchText returns the value of a query parameter that identifies an entry or a category, and checks its length.
func SearchText(r *http.Request, parameter string) (string, error) {
	text := r.URL.Query().Get(parameter)
	if text == "" || len(text) > explain.MaxText {
		return "", Errorf(http.StatusBadRequest, "%s must be a name, a part number or an id, of at most %d bytes", parameter, explain.MaxText)
	}
	return text, nil
}

// Explain reports on the entry or category named in the given query parameter. It covers all stores, unless storeId is given.
func (e *Endpoints) Explain(r *http.Request, parameter string) (report explain.Report, err error) {
	text, err := SearchText(r, parameter)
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
	case e.explaining <- struct{}{}:
		defer func() { <-e.explaining }()
	case <-r.Context().Done():
		return report, r.Context().Err()
	}
	report, err = explain.Entry(r.Context(), e.Sources(), text, stores...)
	if errors.Is(err, index.ErrNoSuchStore) {
		err = Errorf(http.StatusBadRequest, "storeId: %w", err)
	}
	return report, err
}
