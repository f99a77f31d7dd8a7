package state

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/sql"
)

// RunFacts is what a run records at its start, for its report: the settings of tidelta, and how much data the shop has.
type RunFacts struct {
	Settings json.RawMessage  // an object, empty until recorded
	Totals   map[string]int64 // nil until recorded
}

// ReadRunFacts reads the RunFacts of a run.
func ReadRunFacts(ctx context.Context, db *sql.DB, id string) (RunFacts, error) {
	return sql.Row[RunFacts](ctx, db, query("report/facts"), id)
}

// SetRunSettings records RunFacts.Settings, unless they are set or the run has ended.
func SetRunSettings(ctx context.Context, db *sql.DB, id string, settings any) error {
	return db.Do(ctx, query("report/set_settings"), id, settings)
}

// SetRunTotals records RunFacts.Totals, unless they are set or the run has ended.
func SetRunTotals(ctx context.Context, db *sql.DB, id string, totals map[string]int64) error {
	return db.Do(ctx, query("report/set_totals"), id, totals)
}

// RunTiming is the time that a run has spent on one query, over all batches and instances.
type RunTiming struct {
	Query            string
	Batches          int64
	Execution, Fetch time.Duration
}

// RunTimings lists the time that a run has spent on each SQL query.
func RunTimings(ctx context.Context, db *sql.DB, id string) ([]RunTiming, error) {
	return sql.Rows[RunTiming](ctx, db, query("report/timings"), id)
}

// Code names a kind of message in a run's report. Its last letter is the severity: I, W or E. Codes that start with DI
// match HCL's Ingest service, and codes that start with TD are tidelta's own.
type Code string

const (
	CodeSchemaMade    Code = "DI0002I"
	CodeRunDone       Code = "DI0003I"
	CodeEngineRefusal Code = "DI2003E"
	CodeSQLError      Code = "DI2008E"
	CodeRunFailed     Code = "TD1001E"
	CodeNotBuilt      Code = "TD1002E"
	CodeNotMeasured   Code = "TD1003W"

	CodeUnreadAttachment Code = "TD2001W"
)

// Messages has the message template for each Code.
var Messages = map[Code]string{
	CodeSchemaMade:    "Made the index {0} with its schema",
	CodeRunDone:       "Run {0} is done",
	CodeEngineRefusal: "The search engine refused {0}: {1}",
	CodeSQLError:      "A database query failed for {0}: {1}",
	CodeRunFailed:     "Run {0} stopped: {1}",
	CodeNotBuilt:      "No document could be built for {0}: {1}",
	CodeNotMeasured:   "This report lacks {0}: {1}",

	CodeUnreadAttachment: "The attachment {0} could not be read: {1}",
}

// These are the values of RunNote.Location for messages that are not about one index type.
const (
	Elsewhere     = "Others"
	TerminalStage = "Terminal Stage"
)

// StageOf returns the RunNote.Location for messages about an index type, such as "Product Stage".
func StageOf(kind event.Kind) string {
	return strings.ToUpper(string(kind[:1])) + string(kind[1:]) + " Stage"
}

// RunNote is one message in a run's report.
type RunNote struct {
	Code     Code   `json:"code"`
	Location string `json:"location"`
	Subject  string `json:"subject"`          // {0} in the message
	Detail   string `json:"detail,omitempty"` // {1} in the message
}

// NoteRun adds messages to an unfinished run's report. A message is skipped if it repeats a Code, Location and Subject.
func NoteRun(ctx context.Context, db *sql.DB, id string, notes ...RunNote) error {
	return addNotes(ctx, db, &id, notes)
}

// addNotes adds messages to a run's report. A nil id means the run that is in progress, if any.
func addNotes(ctx context.Context, db *sql.DB, id *string, notes []RunNote) error {
	if len(notes) == 0 {
		return nil
	}
	var batch sql.Batch
	for _, n := range notes {
		n.queue(&batch, id)
	}
	return db.Send(ctx, "report/note", &batch)
}

func (n RunNote) queue(batch *sql.Batch, run *string) {
	batch.Add(query("report/note"), run, n.Code, n.Location, storable(n.Subject), storable(n.Detail))
}

// failureNote gives database and engine errors their own codes, and any other error the code `fallback`.
func failureNote(err error, fallback Code, location, subject string) RunNote {
	note := RunNote{fallback, location, subject, err.Error()}
	switch {
	case errors.As(err, new(*sql.Error)):
		note.Code = CodeSQLError
	case retry.ServerOf(err) == "the search engine":
		note.Code = CodeEngineRefusal
	}
	return note
}

// NoteCount is the number of messages with the same Code and Location in a run's report.
type NoteCount struct {
	Code     Code
	Location string
	Count    int64
}

// CountRunNotes counts all the messages of a run.
func CountRunNotes(ctx context.Context, db *sql.DB, id string) ([]NoteCount, error) {
	return sql.Rows[NoteCount](ctx, db, query("report/count_notes"), id)
}

// RunNotes lists a run's messages that have one of the given codes. eachCode limits the number of messages per code.
func RunNotes(ctx context.Context, db *sql.DB, id string, codes []Code, eachCode int) ([]RunNote, error) {
	return sql.Rows[RunNote](ctx, db, query("report/notes"), id, codes, eachCode)
}
