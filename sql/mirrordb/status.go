package mirrordb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"tidelta/sql"
)

const (
	// A connector that sends nothing for silentAfter is reported as silent.
	// A working connector is never quiet for so long, because the mirror sends it a probe after one quiet minute.
	silentAfter = 150 * time.Second
	// If the mirror's delay exceeds lateAfter, `status` lists a problem. The alert TideltaMirrorBehind uses the same limit.
	lateAfter = 5 * time.Minute
)

// Health is what the instance that leads the mirror knows about the Debezium connector.
//
// A signal is a Kafka message that asks the connector for a snapshot. A probe is a signal sent only to see how soon it is answered.
type Health struct {
	Stopped string        `json:"stopped"` // why the mirror has stopped; empty while it runs
	Failure string        `json:"failure"` // why the connector could not take the last requested snapshot
	Unread  int64         `json:"unread"`  // how many of the connector's Kafka records have yet to be applied
	HeardAt time.Time     `json:"heard_at"`
	Delay   time.Duration `json:"delay"`    // how late the last change arrived, or how long the last probe took
	AskedAt time.Time     `json:"asked_at"` // when the unanswered probe was sent; zero if there is none
	// AwaitedSince is when the unanswered signal was sent, or when the connector last reported progress on that signal.
	// It is zero if no answer is expected.
	AwaitedSince time.Time `json:"awaited_since"`
	// Snapshot is the progress of a Debezium snapshot that the mirror is applying in one transaction. Saved.Progress
	// cannot show such a snapshot until the transaction commits.
	Snapshot SnapshotStatus `json:"snapshot"`
}

// SaveHealth stores the connector's Health in the database, where `tidelta status` reads it.
func SaveHealth(ctx context.Context, db *sql.DB, health Health) error {
	return db.Do(ctx, query("status/save_health"), health)
}

// Saved is a mirror's stored state.
type Saved struct {
	Progress     Progress
	Health       Health
	Now          time.Time
	RefreshAsked bool
}

// ReadSaved reads the mirror's stored state. It returns sql.ErrNotFound if the database is not a mirror.
func ReadSaved(ctx context.Context, db *sql.DB) (Saved, error) {
	return sql.Row[Saved](ctx, db, query("status/read"))
}

// Status is the mirror's part of what `status --json` prints.
type Status struct {
	Summary  string   `json:"summary"`
	Problems []string `json:"-"`
	Source   string   `json:"source"` // empty until the connector has sent its first row
	// Ready is true once the first Debezium snapshot is complete, and indexes can be built from the mirror.
	Ready   bool `json:"ready"`
	Stopped bool `json:"stopped"`
	Silent  bool `json:"silent"` // the connector has sent nothing for longer than silentAfter
	// Incomplete is true if the mirror may differ from the source database. A new Debezium snapshot mends that.
	Incomplete     bool            `json:"incomplete"`
	Snapshot       *SnapshotStatus `json:"snapshot,omitempty"`
	DelaySeconds   float64         `json:"delay_seconds"`
	SilenceSeconds float64         `json:"silence_seconds"` // 0 until the connector has sent its first record
	UnreadRecords  int64           `json:"unread_records"`
}

// SnapshotStatus is the progress of a Debezium snapshot.
type SnapshotStatus struct {
	Tables     int   `json:"tables"`
	TablesDone int   `json:"tables_done"`
	Rows       int64 `json:"rows"`
}

// Status returns how many tables and rows the Debezium snapshot has read so far.
func (s Snapshot) Status() SnapshotStatus {
	return SnapshotStatus{max(s.Tables, len(s.Scanned)), len(s.Scanned), s.Rows}
}

func (s SnapshotStatus) String() string {
	return fmt.Sprintf("%d of %d tables, %d rows", s.TablesDone, s.Tables, s.Rows)
}

// ReadStatus returns the mirror's status, or nil if the database is not a mirror.
func ReadStatus(ctx context.Context, db *sql.DB) (*Status, error) {
	saved, err := ReadSaved(ctx, db)
	if errors.Is(err, sql.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return saved.Status(), nil
}

func (saved Saved) snapshot() *SnapshotStatus {
	if saved.Health.Snapshot != (SnapshotStatus{}) {
		return &saved.Health.Snapshot
	} else if saved.Progress.Snapshot.Running {
		return new(saved.Progress.Snapshot.Status())
	}
	return nil
}

// Status turns the saved state into a summary and a list of problems.
func (saved Saved) Status() *Status {
	p, h := saved.Progress, saved.Health
	since := func(t time.Time) time.Duration {
		if t.IsZero() {
			return 0
		}
		return max(0, saved.Now.Sub(t))
	}
	delay, silence := max(h.Delay, since(h.AskedAt)), since(h.HeardAt)
	s := &Status{
		Source: p.Source.Place(), Ready: p.Ready(), Stopped: h.Stopped != "", Incomplete: p.Incomplete != "" || h.Failure != "",
		DelaySeconds: delay.Seconds(), UnreadRecords: h.Unread, Snapshot: saved.snapshot(),
	}
	// Measure silence only when every record has been read. An unread record may be newer than HeardAt.
	if h.Unread == 0 && !s.Stopped {
		s.SilenceSeconds, s.Silent = silence.Seconds(), silence > silentAfter
	}
	s.Summary = fmt.Sprintf("%s, %s behind, %d records unread, last heard %s ago",
		p.Source, delay.Round(10*time.Millisecond), h.Unread, silence.Round(time.Second))
	switch {
	case p.Source.Connector == "":
		s.Summary = "no row has come from a connector yet"
	case s.Snapshot != nil:
		s.Summary += "; a snapshot is at " + s.Snapshot.String()
	case saved.RefreshAsked:
		s.Summary += "; a refresh is asked for"
	}

	problem := func(format string, args ...any) { s.Problems = append(s.Problems, fmt.Sprintf(format, args...)) }
	switch {
	case s.Stopped:
		problem("the mirror has STOPPED, and search serves what it had: %s", h.Stopped)
		return s
	case p.PassedOver && saved.RefreshAsked && s.Ready:
		problem("the mirror has passed over records, so search serves what it had until the refresh ends")
	case p.Incomplete != "" && saved.RefreshAsked:
		problem("the mirror may differ from the source until its refresh ends")
	case p.Incomplete != "":
		problem("the mirror may differ from the source: %s", p.Incomplete)
	case p.Settling:
		problem("nothing is indexed until the connector has sent what changed during the first snapshot, and has answered a signal")
	case !s.Ready && s.Snapshot != nil:
		problem("nothing is indexed until the source's first snapshot ends: %s so far", s.Snapshot)
	case !s.Ready && saved.RefreshAsked:
		problem("nothing is indexed until the connector answers `tidelta mirror refresh`")
	case !s.Ready:
		problem("nothing is indexed until a snapshot comes: start the connector that `tidelta mirror config` prints, " +
			"or run `tidelta mirror refresh` if it has already sent one")
	}
	advice := saved.restartAdvice()
	switch {
	case s.Silent:
		problem("the connector has been silent for %s: see its status in Kafka Connect%s", silence.Round(time.Second), advice)
	case h.Failure != "":
		problem("%s", h.Failure)
	case delay > lateAfter:
		problem("the mirror is %s behind the source, or the connector does not answer signals%s", delay.Round(time.Second), advice)
	case h.Unread == 0 && since(h.AwaitedSince) > lateAfter:
		problem("the connector has said nothing of a snapshot that was asked for in %s%s", since(h.AwaitedSince).Round(time.Second), advice)
	}
	return s
}

// restartAdvice advises restarting the connector if it has not answered a snapshot request, and otherwise returns "".
// Db2's connector can hang: it writes a row to Debezium's signal table, rolls the write back, and then waits forever for the row.
func (saved Saved) restartAdvice() string {
	if saved.Health.AwaitedSince.IsZero() || saved.Health.Unread > 0 {
		return ""
	}
	return fmt.Sprintf(". If Kafka Connect shows it as running, restart its task: POST /connectors/%s/tasks/0/restart. "+
		"If it never answers, see that the source has the signal table that `tidelta mirror sql` prints",
		cmp.Or(saved.Progress.Source.Name, "NAME"))
}

// Awaited describes what `tidelta wait` is waiting for. The mirror learns the connector's name from the first row that arrives.
// Until then, the description uses the name in `connector`.
func (saved Saved) Awaited(connector string) string {
	connector = cmp.Or(saved.Progress.Source.Name, connector)
	switch {
	case saved.Health.Stopped != "":
		return "the mirror"
	case saved.Health.Unread > 0:
		return fmt.Sprintf("the mirror to apply %d records from the connector %s", saved.Health.Unread, connector)
	case saved.snapshot() != nil:
		return "the connector " + connector + " to end its snapshot"
	}
	return "an answer from the connector " + connector + ": see in Kafka Connect that it is neither paused nor failed"
}
