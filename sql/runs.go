package sql

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
)

// Operation is what a run does.
type Operation string

const (
	Rebuild  Operation = "rebuild"
	Rollback Operation = "rollback"  // to our previous index, or else to the one we took the alias from
	HandBack Operation = "hand-back" // to the index that we took the alias from
)

// Phase is how far a run has got. Each can be begun again after a crash.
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
	Operation Operation `json:"operation"`
	Stores    []int64   `json:"stores"` // nil: every store
	Reason    string    `json:"reason"`
	Automatic bool      `json:"automatic"`
	Force     bool      `json:"force"`
	TakeOver  bool      `json:"take_over"`
}

// Run is a rebuild or a rollback. Runs take turns, since one is enough to keep the engine busy.
type Run struct {
	ID string `json:"id"`
	RunRequest
	Phase       Phase      `json:"phase"`
	Failure     string     `json:"failure,omitempty"`
	Total       int64      `json:"total"` // ids to replay
	Done        int64      `json:"done"`
	Documents   int64      `json:"documents"`
	RequestedAt time.Time  `json:"requested_at"`
	StartedAt   *time.Time `json:"started_at,omitempty"`
	EndedAt     *time.Time `json:"ended_at,omitempty"`
}

// RequestRun queues a run, or returns an equal one that is queued already.
func (db *DB) RequestRun(ctx context.Context, r RunRequest) (Run, error) {
	return one(ctx, db, pgx.RowToStructByPos[Run], "run/request", r.Operation, r.Stores, r.Reason, r.Automatic, r.Force, r.TakeOver)
}

// Run returns a run, or ErrNotFound.
func (db *DB) Run(ctx context.Context, id string) (Run, error) {
	run, err := one(ctx, db, pgx.RowToStructByPos[Run], "run/read", id)
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("run %q: %w", id, ErrNotFound)
	}
	return run, err
}

// RecentRuns lists runs, the newest first.
func (db *DB) RecentRuns(ctx context.Context, limit int) ([]Run, error) {
	return all(ctx, db, pgx.RowToStructByPos[Run], "run/recent", limit)
}

// UnfinishedRuns lists the run under way and then those that wait their turn.
func (db *DB) UnfinishedRuns(ctx context.Context) ([]Run, error) {
	return all(ctx, db, pgx.RowToStructByPos[Run], "run/unfinished")
}

// TargetChanges are made together with a step of a run, in the order of the fields.
type TargetChanges struct {
	Forget   []Target
	SetState []Target
	Register []Target
}

// AdvanceRun moves a run to its next phase and makes the changes, or does neither and returns
// ErrRunMovedOn.
func (db *DB) AdvanceRun(ctx context.Context, run Run, to Phase, changes TargetChanges) error {
	var batch pgx.Batch
	batch.Queue(query("run/expect"), run.ID, run.Phase)
	batch.Queue(query("run/advance"), run.ID, run.Phase, to)
	for _, t := range changes.Forget {
		batch.Queue(query("target/forget"), t.Name, t.Kind, t.Store)
	}
	for _, t := range changes.SetState {
		batch.Queue(query("target/set_state"), t.Name, t.Kind, t.Store, t.State)
	}
	for _, t := range changes.Register {
		batch.Queue(query("target/register"), t.Name, t.Kind, t.Store, t.State, run.ID, t.Format, t.Recipe)
	}
	err := db.send(ctx, "run/advance", &batch)
	if sqlState(err) == divisionByZero {
		return ErrRunMovedOn
	}
	return err
}

// FailRun ends a run and gives up its incoming indexes.
func (db *DB) FailRun(ctx context.Context, id string, reason error) error {
	slog.Error("run failed", "run", id, "error", reason)
	return db.endRun(ctx, id, Failed, storable(reason.Error()), failureNote(reason, CodeRunFailed, TerminalStage, id))
}

// CancelRun ends a run unless it is over or swapping, and returns it as it then is.
func (db *DB) CancelRun(ctx context.Context, id string) (Run, error) {
	if err := db.endRun(ctx, id, Cancelled, "it was cancelled"); err != nil {
		return Run{}, err
	}
	return db.Run(ctx, id)
}

func (db *DB) endRun(ctx context.Context, id string, phase Phase, reason string, notes ...RunNote) error {
	var batch pgx.Batch
	batch.Queue(query("report/lock_run"), id)
	for _, note := range notes {
		note.queue(&batch, &id)
	}
	batch.Queue(query("run/end"), id, phase, reason)
	batch.Queue(query("target/abandon"))
	return db.send(ctx, "run/end", &batch)
}

// SetRunTotal records how many ids a run replays.
func (db *DB) SetRunTotal(ctx context.Context, id string, total int64) error {
	return db.do(ctx, "run/set_total", id, total)
}

// AddRunProgress counts one batch towards a run.
func (db *DB) AddRunProgress(ctx context.Context, id string, ids, documents int, timings []Timing) error {
	stages := make([]string, len(timings))
	executions, fetches := make([]time.Duration, len(timings)), make([]time.Duration, len(timings))
	for i, timing := range timings {
		stages[i], executions[i], fetches[i] = timing.Query, timing.Execution, timing.Fetch
	}
	return db.do(ctx, "run/add_progress", id, ids, documents, stages, executions, fetches)
}
