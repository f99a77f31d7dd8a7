package console

import (
	"errors"
	"net/http"
	"strconv"

	"tidelta/internal/control/rebuild"
	"tidelta/internal/index"
	"tidelta/internal/inspect/report"
	"tidelta/internal/web/api"
	"tidelta/sql/state"
)

// all is spelt out in a request, so that a parameter which went missing does not mean everything.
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
	run, err := rebuild.Request(r.Context(), c.DB, c.builder, request)
	if errors.Is(err, index.ErrNoSuchStore) {
		return nil, api.Errorf(http.StatusBadRequest, "store %w", err)
	}
	return report.Summarize(c.Env, run), err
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
	return struct {
		Retried int64 `json:"retried"`
	}{count}, err
}
