package api

import (
	"io"
	"net/http"
	"slices"

	"tidelta/internal/index"
	"tidelta/internal/web/pushed"
	"tidelta/sql"
	"tidelta/transforms"
)

type accepted struct {
	Accepted int `json:"accepted"`
}

func (e *Endpoints) pushCategories(r *http.Request) (any, error) {
	store, err := e.store(r)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, Errorf(http.StatusBadRequest, "the body did not arrive whole: %w", err)
	}
	count, err := pushed.Push(r.Context(), e.DB, store, body)
	return accepted{count}, err
}

func (e *Endpoints) deleteCategory(r *http.Request) (any, error) {
	id, err := wholeNumber("uniqueId", r.PathValue("uniqueId"))
	if err != nil {
		return nil, err
	}
	store, err := e.store(r)
	if err != nil {
		return nil, err
	}
	return accepted{1}, pushed.Delete(r.Context(), e.DB, store, id)
}

func (e *Endpoints) store(r *http.Request) (*transforms.Store, error) {
	id, err := storeID(r)
	if err != nil {
		return nil, err
	}
	var stores []transforms.Store
	err = e.DB.WithSnapshot(r.Context(), func(snap *sql.Snapshot) (err error) {
		stores, err = e.Builder.Stores(r.Context(), snap)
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
