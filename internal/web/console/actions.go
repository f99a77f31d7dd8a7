package console

import (
	"errors"
	"net/http"
	"strconv"

	"tidelta/internal/control/rebuild"
	"tidelta/internal/index"
	"tidelta/internal/web/api"
	"tidelta/sql/state"
)

// The parameter value "all" selects every store or dead letter. It is explicit so that a missing parameter never selects all.
const all = "all"

func (c *console) rebuild(r *http.Request) (any, error) {
	request := state.RunRequest{Operation: state.Rebuild, Reason: "asked for in the console"}
	if given := r.URL.Query().Get("store"); given != all {
		store, err := strconv.ParseInt(given, 10, 64)
		if err != nil {
			return nil, api.Errorf(http.StatusBadRequest, "store must be a store's id or %q, not %.80q", all, given)
		}
		request.Stores = []int64{store}
	}
	_, err := rebuild.Request(r.Context(), c.DB, c.Builder, request)
	if errors.Is(err, index.ErrNoSuchStore) {
		return nil, api.Errorf(http.StatusBadRequest, "%w", err)
	}
	return c.queued(r, 1, err)
}

func (c *console) retry(r *http.Request) (any, error) {
	var chosen []string
	if given := r.URL.Query().Get("letter"); given != all {
		number, err := strconv.ParseInt(given, 10, 64)
		if err != nil {
			return nil, api.Errorf(http.StatusBadRequest, "letter must be a dead letter's number or %q, not %.80q", all, given)
		}
		chosen = []string{"#" + strconv.FormatInt(number, 10)}
	}
	count, err := state.RetryDeadLetters(r.Context(), c.DB, chosen)
	return c.queued(r, count, err)
}

// release overrides the brake for one store, like `tidelta resume --force --store`, but leaves a pause in place.
func (c *console) release(r *http.Request) (any, error) {
	given := r.URL.Query().Get("store")
	store, err := strconv.ParseInt(given, 10, 64)
	if err != nil {
		return nil, api.Errorf(http.StatusBadRequest, "store must be a store's id, not %.80q", given)
	}
	stores, err := state.ForceHeld(r.Context(), c.DB, []int64{store})
	if errors.As(err, new(state.NotHeld)) { // the brake released the store while the user was confirming
		err = nil
	}
	return c.queued(r, int64(len(stores)), err)
}

type queuedWork struct {
	Count    int64  `json:"count"`
	WaitsFor string `json:"waits_for,omitempty"`
}

func (c *console) queued(r *http.Request, count int64, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	waitsFor, _ := c.WaitsFor(r.Context()) // the work is queued even if this fails
	return queuedWork{count, waitsFor}, nil
}
