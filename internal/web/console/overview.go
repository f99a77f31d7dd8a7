package console

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"tidelta/internal/inspect/report"
	"tidelta/internal/inspect/status"
	"tidelta/internal/telemetry/history"
	"tidelta/internal/web/api"
	"tidelta/sql/state"
)

const (
	shownChanges = 12               // rows that fit the panel of recent changes
	shownLetters = 25               // `tidelta dead list` shows the other dead letters
	plotSteps    = 60               // points that fit across the latency plot
	rateWindow   = 15 * time.Second // rates are averaged over this time, to smooth out single batches
)

// overview is the data that the page polls for. In JSON, Runs and DeadLetters hide the status.Report fields of the same names.
type overview struct {
	status.Report
	Runs        []report.Summary   `json:"runs"`
	DeadLetters []state.DeadLetter `json:"dead_letters"`
	Changes     []history.Change   `json:"changes"`
	Rates       []state.Rate       `json:"rates"`
	RateWindow  int64              `json:"rate_window_ms"`
}

func (c *console) overview(r *http.Request) (any, error) {
	return c.overviews.get(r.Context(), c.readOverview)
}

func (c *console) readOverview(ctx context.Context) (o overview, err error) {
	o.Report, err = c.Read(ctx)
	if err != nil {
		return o, err
	}
	var errs [4]error
	o.Runs, errs[0] = c.runs(ctx, o.Report.Runs)
	o.DeadLetters, errs[1] = state.DeadLetters(ctx, c.DB, shownLetters)
	o.Changes, errs[2] = history.Recent(ctx, c.DB, shownChanges)
	o.Rates, errs[3] = state.Rates(ctx, c.DB, rateWindow)
	o.RateWindow = rateWindow.Milliseconds()
	return o, cmp.Or(errs[:]...)
}

// The runs method summarizes the recent rebuilds and rollbacks, plus all unfinished ones.
// The recent ones alone are not enough: if many are queued, the one that is running may not be among them.
func (c *console) runs(ctx context.Context, recent []state.Run) ([]report.Summary, error) {
	unfinished, err := state.UnfinishedRuns(ctx, c.DB)
	summaries := []report.Summary{}
	for _, run := range slices.Concat(recent, unfinished) {
		if !slices.ContainsFunc(summaries, func(s report.Summary) bool { return s.Run == run.ID }) {
			summaries = append(summaries, report.Summarize(c.Env, run))
		}
	}
	return summaries, err
}

type plotWindow struct {
	length time.Duration
	shared[plot]
}

type plot struct {
	Now    time.Time            `json:"now"`
	Window int64                `json:"window_ms"`
	Step   int64                `json:"step_ms"`
	Points []state.LatencyPoint `json:"points"`
}

func (c *console) latency(r *http.Request) (any, error) {
	name := r.URL.Query().Get("window")
	window := c.plots[name]
	if window == nil {
		return nil, api.Errorf(http.StatusBadRequest, "window must be 5m, 1h or 24h, not %.80q", name)
	}
	return window.get(r.Context(), func(ctx context.Context) (p plot, err error) {
		step := window.length / plotSteps
		p.Window, p.Step = window.length.Milliseconds(), step.Milliseconds()
		p.Points, err = state.Latencies(ctx, c.DB, window.length, step)
		if err == nil {
			p.Now, err = c.DB.Now(ctx)
		}
		return p, err
	})
}
