package state

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// Operation is what a run does.
type Operation string

const (
	Rebuild  Operation = "rebuild"
	Rollback Operation = "rollback"  // points the alias at tidelta's previous index; with no such index, acts like HandBack
	HandBack Operation = "hand-back" // gives the alias back to the indexer that the shop used before tidelta
)

// Phase is how far a run has got. Any phase can safely be restarted after a crash.
type Phase string

const (
	Queued    Phase = "queued"
	Preparing Phase = "preparing"
	Replaying Phase = "replaying"
	Checking  Phase = "checking"
	Swapping  Phase = "swapping"
	Done      Phase = "done"
	Failed    Phase = "failed"
	Cancelled Phase = "cancelled"
)

// ErrRunMovedOn means that a run was cancelled, or advanced by another instance.
var ErrRunMovedOn = errors.New("the run has moved on")

// RunRequest asks for a run.
type RunRequest struct {
	Operation Operation    `json:"operation"`
	Stores    []int64      `json:"stores"`          // nil means every store
	Kinds     []event.Kind `json:"types,omitempty"` // nil means every index type
	Reason    string       `json:"reason"`
	Automatic bool         `json:"automatic"`
	Force     bool         `json:"force"`
	TakeOver  bool         `json:"take_over"`
}

// Run is a rebuild or a rollback.
type Run struct {
	ID string `json:"id"`
	RunRequest
	Phase       Phase      `json:"phase"`
	Failure     string     `json:"failure,omitempty"`
	Total       int64      `json:"total"` // how many ids the run must index
	Done        int64      `json:"done"`
	Documents   int64      `json:"documents"`
	Failed      int64      `json:"failed"` // records that became dead letters during the run
	RequestedAt time.Time  `json:"requested_at"`
	StartedAt   *time.Time `json:"started_at,omitempty"`
	EndedAt     *time.Time `json:"ended_at,omitempty"`
}

// Rebuilds reports whether the run makes new indexes for a store. Every rebuild makes the shared indexes (store 0).
func (r Run) Rebuilds(store int64) bool {
	return r.Operation == Rebuild && (store == 0 || r.Stores == nil || slices.Contains(r.Stores, store))
}

// IsNeeded reports whether tidelta requested the run because an index needed a rebuild.
// A forced run does not count, even if it is marked Automatic, because only an operator can force a run.
func (r Run) IsNeeded() bool { return r.Automatic && !r.Force }

// Command returns the command line that requests such a run.
func (r Run) Command() string {
	command := map[Operation]string{Rebuild: "tidelta rebuild", Rollback: "tidelta rollback", HandBack: "tidelta rollback --hand-back"}[r.Operation]
	for _, store := range r.Stores {
		command += fmt.Sprintf(" --store %d", store)
	}
	return command
}

// Advice tells the operator what to do about a failed run or its failed records. It is empty if there is nothing to do.
func (r Run) Advice() string {
	switch {
	case r.Phase == Failed && r.Operation != Rebuild && r.StartedAt == nil:
		return "" // the run was refused before it started, and its Failure says why
	case r.Phase == Failed:
		return fmt.Sprintf("see `tidelta report %s`, mend the cause, and run `%s`", r.ID, r.Command())
	case r.Phase == Done && r.Failed > 0:
		return "the records that failed became dead letters: see `tidelta dead list`"
	}
	return ""
}

// RequestRun queues a run, or returns an equal run that is already queued.
func RequestRun(ctx context.Context, db *sql.DB, r RunRequest) (Run, error) {
	return sql.Row[Run](ctx, db, query("run/request"), r.Operation, r.Stores, r.Reason, r.Automatic, r.Force, r.TakeOver, r.Kinds)
}

// ReadRun returns a run, or ErrNotFound.
func ReadRun(ctx context.Context, db *sql.DB, id string) (Run, error) {
	run, err := sql.Row[Run](ctx, db, query("run/read"), id)
	if errors.Is(err, sql.ErrNotFound) {
		err = fmt.Errorf("run %q: %w", id, sql.ErrNotFound)
	}
	return run, err
}

// RecentRuns lists runs, the newest first.
func RecentRuns(ctx context.Context, from sql.Reader, limit int) ([]Run, error) {
	return sql.Rows[Run](ctx, from, query("run/recent"), limit)
}

// RebuildFailed reports whether the latest run is a failed rebuild. A rollback counts as a run only once it has succeeded.
func RebuildFailed(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db, query("run/rebuild_failed"))
}

// UnfinishedRuns lists the run under way, and then the queued runs.
func UnfinishedRuns(ctx context.Context, from sql.Reader) ([]Run, error) {
	return sql.Rows[Run](ctx, from, query("run/unfinished"))
}

// TargetChanges lists changes to the table of indexes that tidelta writes to.
// AdvanceRun applies them in the order of the fields, in the transaction that changes the run's phase.
type TargetChanges struct {
	Forget   []Target
	SetState []Target
	Register []Target
}

// AdvanceRun moves a run to the given phase, and stores the changes. It returns ErrRunMovedOn if the run has left run.Phase.
func AdvanceRun(ctx context.Context, db *sql.DB, run Run, to Phase, changes TargetChanges) error {
	var batch sql.Batch
	batch.Add(query("run/expect"), run.ID, run.Phase)
	batch.Add(query("run/advance"), run.ID, run.Phase, to)
	for _, t := range changes.Forget {
		batch.Add(query("target/forget"), t.Name, t.Kind, t.Store)
	}
	for _, t := range changes.SetState {
		batch.Add(query("target/set_state"), t.Name, t.Kind, t.Store, t.State)
	}
	for _, t := range changes.Register {
		batch.Add(query("target/register"), t.Name, t.Kind, t.Store, t.State, run.ID, t.Format, t.Settings, t.CustomColumns)
	}
	err := db.Send(ctx, "run/advance", &batch)
	if sql.Code(err) == sql.DivisionByZero {
		return ErrRunMovedOn
	}
	return err
}

// FailRun ends a run as failed. Consumers stop writing to its incoming indexes.
func FailRun(ctx context.Context, db *sql.DB, id string, reason error) error {
	slog.Error("run failed", "run", id, "error", reason)
	return endRun(ctx, db, id, Failed, storable(reason.Error()), failureNote(reason, CodeRunFailed, TerminalStage, id))
}

// CancelRun ends a run unless the run is swapping or has ended, and returns the run's new state.
func CancelRun(ctx context.Context, db *sql.DB, id string) (Run, error) {
	if err := endRun(ctx, db, id, Cancelled, "it was cancelled"); err != nil {
		return Run{}, err
	}
	return ReadRun(ctx, db, id)
}

func endRun(ctx context.Context, db *sql.DB, id string, phase Phase, reason string, notes ...RunNote) error {
	var batch sql.Batch
	batch.Add(query("report/lock_run"), id)
	for _, note := range notes {
		note.queue(&batch, &id)
	}
	batch.Add(query("run/end"), id, phase, reason)
	batch.Add(query("target/abandon"))
	return db.Send(ctx, "run/end", &batch)
}

// SetRunTotal records how many ids a run must index.
func SetRunTotal(ctx context.Context, db *sql.DB, id string, total int64) error {
	return db.Do(ctx, query("run/set_total"), id, total)
}

// AddRunProgress adds one batch's ids, documents and query times to a run's totals.
func AddRunProgress(ctx context.Context, db *sql.DB, id string, ids, documents int, timings []sql.Timing) error {
	stages := make([]string, len(timings))
	executions, fetches := make([]time.Duration, len(timings)), make([]time.Duration, len(timings))
	for i, timing := range timings {
		stages[i], executions[i], fetches[i] = timing.Query, timing.Execution, timing.Fetch
	}
	return db.Do(ctx, query("run/add_progress"), id, ids, documents, stages, executions, fetches)
}
