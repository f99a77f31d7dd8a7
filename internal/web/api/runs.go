package api

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"tidelta/internal/control/rebuild"
	"tidelta/internal/index"
	"tidelta/internal/inspect/report"
	"tidelta/sql/state"
)

const (
	defaultRuns = "50" // about one screenful
	maxRuns     = 1000 // the database keeps at most this many runs
)

func (e *Endpoints) startRun(r *http.Request) (any, error) {
	store, err := storeID(r)
	if err != nil {
		return nil, err
	}
	run, err := rebuild.Request(r.Context(), e.DB, e.Builder, state.RunRequest{Operation: state.Rebuild, Stores: []int64{store}, Reason: "a call to the API"})
	if errors.Is(err, index.ErrNoSuchStore) {
		return nil, Errorf(http.StatusBadRequest, "storeId: %w", err)
	}
	return map[string]string{"runId": run.ID}, err
}

func (e *Endpoints) listRuns(r *http.Request) (any, error) {
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), defaultRuns))
	if err != nil || limit < 1 || limit > maxRuns {
		return nil, Errorf(http.StatusBadRequest, "limit must be from 1 to %d", maxRuns)
	}
	runs, err := state.RecentRuns(r.Context(), e.DB, limit)
	summaries := make([]report.Summary, len(runs))
	for i, run := range runs {
		summaries[i] = report.Summarize(e.Env, run)
	}
	return summaries, err
}

func (e *Endpoints) runStatus(r *http.Request) (any, error) {
	run, err := state.ReadRun(r.Context(), e.DB, r.PathValue("runId"))
	if err != nil {
		return nil, err
	}
	return report.Read(r.Context(), e.DB, e.Env, run)
}

func (e *Endpoints) cancelRun(r *http.Request) (any, error) {
	run, err := rebuild.Cancel(r.Context(), e.DB, r.PathValue("runId"))
	if errors.Is(err, rebuild.ErrTooLate) {
		return nil, Errorf(http.StatusConflict, "%w", err)
	}
	return report.Summarize(e.Env, run), err
}
