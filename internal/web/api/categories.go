package api

import (
	"errors"
	"io"
	"net/http"
	"slices"

	"tidelta/internal/index"
	"tidelta/internal/web/pushed"
	"tidelta/sql"
	"tidelta/transforms"
)

// accepted counts the categories whose change is stored, and on its way to the index.
type accepted struct {
	Accepted int `json:"accepted"`
}

func (in *Ingest) pushCategories(r *http.Request) (any, error) {
	store, err := in.store(r)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, Errorf(http.StatusBadRequest, "the body did not arrive whole: %w", err)
	}
	count, err := pushed.Push(r.Context(), in.DB, store, body)
	return accepted{count}, withStatus(err)
}

func (in *Ingest) deleteCategory(r *http.Request) (any, error) {
	id, err := wholeNumber("uniqueId", r.PathValue("uniqueId"))
	if err != nil {
		return nil, err
	}
	store, err := in.store(r)
	if err != nil {
		return nil, err
	}
	return accepted{1}, withStatus(pushed.Delete(r.Context(), in.DB, store, id))
}

func (in *Ingest) store(r *http.Request) (*transforms.Store, error) {
	id, err := storeID(r)
	if err != nil {
		return nil, err
	}
	var stores []transforms.Store
	err = in.DB.WithSnapshot(r.Context(), func(snap *sql.Snapshot) (err error) {
		stores, err = in.Builder.Stores(r.Context(), snap)
		return err
	})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(stores, func(s transforms.Store) bool { return s.ID == id })
	if at < 0 {
		return nil, Errorf(http.StatusBadRequest, "storeId %d is %w", id, index.ErrNoSuchStore)
	}
	return &stores[at], nil
}

var faultStatuses = map[pushed.Fault]int{
	pushed.Invalid:  http.StatusBadRequest,
	pushed.Taken:    http.StatusConflict,
	pushed.TooLarge: http.StatusRequestEntityTooLarge,
}

func withStatus(err error) error {
	if refusal, ok := errors.AsType[*pushed.Error](err); ok {
		return statusError{faultStatuses[refusal.Fault], err}
	}
	return err
}
