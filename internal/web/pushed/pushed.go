// Package pushed handles pushed categories, which clients send through the admin API and which are not in the Commerce tables.
//
//	pushed.go          stores and deletes the categories
//	json.go  parse.go  read a body in the Ingest service's category data specification
//	resolve.go         applies defaults, and checks the categories against the store
package pushed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// Error says why a request was refused. No part of a refused request is stored.
type Error struct {
	Status int    // HTTP status
	Field  string // a path in the body, such as /2/descriptions/0/name; empty for the whole body
	Reason string
}

func (e *Error) Error() string { return cmp.Or(e.Field, "the body") + " " + e.Reason }

func invalid(field, format string, args ...any) error {
	return &Error{http.StatusBadRequest, field, fmt.Sprintf(format, args...)}
}

// Push adds or replaces the categories in a JSON request body, and returns how many there were.
func Push(ctx context.Context, db *sql.DB, store *transforms.Store, body []byte) (int, error) {
	value, err := wholeJSON(body)
	given := eachObject("", value, maxCategories, &err, readCategory)
	if err != nil {
		return 0, err
	}
	var categories []state.PushedCategory
	err = db.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		categories, err = resolve(ctx, snap, store, given)
		return err
	})
	if err != nil {
		return 0, err
	}
	err = state.PushCategories(ctx, db, store.ID, categories)
	if errors.Is(err, state.ErrNotTheStores) {
		err = &Error{http.StatusConflict, "", "has a uniqueId that another store has just pushed"}
	}
	return len(categories), err
}

// Delete removes a category that was pushed for this store through the admin API.
func Delete(ctx context.Context, db *sql.DB, store *transforms.Store, id int64) error {
	err := state.DeletePushedCategory(ctx, db, store.ID, id)
	if !errors.Is(err, state.ErrNotTheStores) {
		return err
	}
	return db.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		known, err := shop.KnownCategories(ctx, snap, []int64{id}, nil)
		if err != nil {
			return err
		}
		if len(known) == 0 || owner(known[0], store) == "" {
			return fmt.Errorf("pushed category %d: %w", id, sql.ErrNotFound)
		}
		return &Error{http.StatusConflict, fmt.Sprint("category ", id), "belongs to " + owner(known[0], store)}
	})
}

// owner says who owns a category, for an error message. It returns "" if the category was pushed for this store.
func owner(c shop.KnownCategory, store *transforms.Store) string {
	switch {
	case !c.Pushed:
		return "the database"
	case c.Owners[0] != store.ID:
		return fmt.Sprintf("store %d, which pushed it", c.Owners[0])
	}
	return ""
}
