// Package report describes a rebuild or rollback (a run), in the same format as the summary report of HCL's Ingest service.
//
//	record.go: stores a run's settings and the database's totals when the run starts
//	report.go, stages.go: assemble the report, and group the queries' timings by stage
//	text.go: prints the report for a terminal
package report

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"tidelta/sql"
	"tidelta/sql/state"
)

const detailsPerCode = 20 // the most warnings or errors that a report lists for one code

// Status is a run's state, numbered as in HCL's Ingest service.
type Status int

const (
	Running   Status = -1 // includes a queued run
	Succeeded Status = 0
	Failed    Status = 1 // includes a cancelled run
)

// Summary is the part of a report that the list of runs shows.
type Summary struct {
	Start      Time       `json:"start"`
	End        *Time      `json:"end,omitempty"`
	Run        string     `json:"run"`
	Parameters Parameters `json:"parameters"`
	Status     Status     `json:"status"`
	Progress   Progress   `json:"progress"`
	Failure    string     `json:"failure,omitempty"`
	Advice     string     `json:"advice,omitempty"`
}

// Parameters describe the request that started a run.
type Parameters struct {
	Connector string          `json:"connector"`
	Store     string          `json:"store,omitempty"`
	Operation state.Operation `json:"operation"`
	Reason    string          `json:"reason"`
}

// Progress is how far a run has got.
type Progress struct {
	Phase     state.Phase `json:"phase"`
	Percent   int64       `json:"percent"`
	Done      int64       `json:"done"`
	Total     int64       `json:"total"`
	Documents int64       `json:"documents"`
	Failed    int64       `json:"failed"`
}

// Report is the full report of a run. Once the run has ended, the report changes only if an attachment fails later.
type Report struct {
	Summary
	Attributes map[string]string     `json:"attributes"`
	Severities Figures               `json:"severities"`
	Codes      Figures               `json:"codes"`
	Messages   map[state.Code]string `json:"messages"`
	Locations  map[string]Figures    `json:"locations"`
	Details    []state.RunNote       `json:"details,omitempty"`
	SQL        struct {
		Execution Figures `json:"execution"` // Execution and Fetch are in milliseconds
		Fetch     Figures `json:"fetch"`
	} `json:"sql"`
	ConcurrentTasks map[string]int `json:"concurrentTasks"`
	BucketSize      map[string]int `json:"bucketSize"`
	PageSize        map[string]int `json:"pageSize"`
	Counter         Figures        `json:"counter"`
	Database        Figures        `json:"database"`

	stages []stageTiming
}

// Figures maps names to numbers. In JSON the numbers are strings, to match HCL's Ingest service.
type Figures map[string]int64

func (f Figures) MarshalJSON() ([]byte, error) {
	texts := map[string]string{}
	for name, figure := range f {
		texts[name] = strconv.FormatInt(figure, 10)
	}
	return json.Marshal(texts)
}

// Time is encoded in UTC, with millisecond precision.
type Time time.Time

func (t Time) MarshalText() ([]byte, error) {
	return time.Time(t).UTC().AppendFormat(nil, "2006-01-02T15:04:05.000Z"), nil
}

// Summarize makes a Summary from the run's database row, without further queries.
func Summarize(env string, run state.Run) Summary {
	s := Summary{
		Start: Time(run.RequestedAt), End: (*Time)(run.EndedAt), Run: run.ID, Status: Running, Failure: run.Failure, Advice: run.Advice(),
		Parameters: Parameters{Connector: env + ".reindex", Store: list(run.Stores), Operation: run.Operation, Reason: run.Reason},
		Progress:   Progress{Phase: run.Phase, Done: run.Done, Total: run.Total, Documents: run.Documents, Failed: run.Failed},
	}
	if run.StartedAt != nil {
		s.Start = Time(*run.StartedAt)
	}
	if run.Total > 0 {
		s.Progress.Percent = min(100*run.Done/run.Total, 99) // 100% only once the aliases are swapped
	}
	if run.Phase == state.Done {
		s.Status, s.Progress.Percent = Succeeded, 100
	} else if run.EndedAt != nil {
		s.Status = Failed
	}
	return s
}

// Read builds a run's report. If the `run` argument shows that the run has ended, the report is complete,
// because Read queries the details later than the caller read that argument.
func Read(ctx context.Context, db *sql.DB, env string, run state.Run) (*Report, error) {
	r := &Report{Summary: Summarize(env, run)}
	for _, fill := range []func(context.Context, *sql.DB) error{r.readFacts, r.readNotes, r.readTimings} {
		if err := fill(ctx, db); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Report) readFacts(ctx context.Context, db *sql.DB) error {
	facts, err := state.ReadRunFacts(ctx, db, r.Run)
	if err != nil {
		return err
	}
	s := settings{Stores: r.Parameters.Store, Attributes: map[string]string{}}
	if err := json.Unmarshal(facts.Settings, &s); err != nil {
		return fmt.Errorf("the settings of run %s: %w", r.Run, err)
	}
	r.Parameters.Store, r.Attributes, r.Database = s.Stores, s.Attributes, facts.Totals
	r.ConcurrentTasks, r.BucketSize, r.PageSize = forEachStage(s.Workers), forEachStage(s.BatchSize), forEachStage(s.IDPage)
	return nil
}

var severityNames = map[string]string{"I": "info", "W": "warning", "E": "error"}

func (r *Report) readNotes(ctx context.Context, db *sql.DB) error {
	counts, err := state.CountRunNotes(ctx, db, r.Run)
	if err != nil {
		return err
	}
	if r.Status == Succeeded {
		counts = append(counts, state.NoteCount{Code: state.CodeRunDone, Location: state.TerminalStage, Count: 1})
	}
	r.Severities, r.Codes, r.Messages, r.Locations = Figures{}, Figures{}, map[state.Code]string{}, map[string]Figures{}
	var problems []state.Code
	for _, c := range counts {
		severity := string(c.Code[len(c.Code)-1:])
		r.Severities[severity] += c.Count
		r.Codes[string(c.Code)] += c.Count
		r.Messages[c.Code] = state.Messages[c.Code]
		name := severityNames[severity]
		if r.Locations[name] == nil {
			r.Locations[name] = Figures{}
		}
		r.Locations[name][c.Location] += c.Count
		if severity != "I" && !slices.Contains(problems, c.Code) {
			problems = append(problems, c.Code)
		}
	}
	if len(problems) > 0 {
		r.Details, err = state.RunNotes(ctx, db, r.Run, problems, detailsPerCode)
	}
	return err
}

func (r *Report) readTimings(ctx context.Context, db *sql.DB) error {
	timings, err := state.RunTimings(ctx, db, r.Run)
	r.stages = timeStages(timings)
	r.SQL.Execution, r.SQL.Fetch, r.Counter = Figures{}, Figures{}, Figures{}
	for _, s := range r.stages {
		r.SQL.Execution[s.name] = s.total.Execution.Milliseconds()
		r.SQL.Fetch[s.name] = s.total.Fetch.Milliseconds()
		r.Counter[s.name] = s.total.Batches
	}
	return err
}

// list joins the distinct values in order. It leaves out the zero value, which means "not set".
func list[T int64 | string](values []T) string {
	var texts []string
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		if value != *new(T) {
			texts = append(texts, fmt.Sprint(value))
		}
	}
	return strings.Join(texts, ", ")
}
