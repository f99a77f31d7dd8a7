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
	// A connector that works answers the signal that follows a quiet minute, so it is never silent for this long.
	silentAfter = 150 * time.Second
	lateAfter   = 5 * time.Minute
)

// Health is what the leader knows of the connector.
type Health struct {
	Stopped string        `json:"stopped"` // why the mirror applies nothing
	Failure string        `json:"failure"` // of the last signal
	Unread  int64         `json:"unread"`  // records on the source topic
	HeardAt time.Time     `json:"heard_at"`
	Delay   time.Duration `json:"delay"`    // that the last change, or the last signal's answer, took to arrive
	AskedAt time.Time     `json:"asked_at"` // when the signal was sent whose answer is awaited
	// AwaitedSince is when the connector last spoke of the signal that is unanswered, or else when that was sent.
	AwaitedSince time.Time `json:"awaited_since"`
	// Snapshot is how far one has got that is committed only when it ends, so that Progress does not show it.
	Snapshot SnapshotStatus `json:"snapshot"`
}

// NoteHealth stores the health for `status`.
func NoteHealth(ctx context.Context, db *sql.DB, health Health) error {
	return db.Do(ctx, query("status/note"), health)
}

// Saved is what the database holds of a mirror's state.
type Saved struct {
	Progress     Progress
	Health       Health
	Now          time.Time
	RefreshAsked bool
}

// ReadSaved returns sql.ErrNotFound if the database is no mirror.
func ReadSaved(ctx context.Context, db *sql.DB) (Saved, error) {
	return sql.Row[Saved](ctx, db, query("status/read"))
}

// Status is how a mirror stands. It is a part of what `status --json` prints.
type Status struct {
	Summary  string   `json:"summary"`
	Problems []string `json:"-"`
	Source   string   `json:"source"` // empty until its first row
	// Ready is set once the first snapshot is complete, and indexes can be built from it.
	Ready   bool `json:"ready"`
	Stopped bool `json:"stopped"`
	Silent  bool `json:"silent"` // for longer than a connector that works ever is
	// Incomplete is set while the mirror may differ from the source until a snapshot ends.
	Incomplete     bool            `json:"incomplete"`
	Snapshot       *SnapshotStatus `json:"snapshot,omitempty"`
	DelaySeconds   float64         `json:"delay_seconds"`
	SilenceSeconds float64         `json:"silence_seconds"` // 0 until the connector's first record
	UnreadRecords  int64           `json:"unread_records"`
}

// SnapshotStatus is how far a snapshot has got.
type SnapshotStatus struct {
	Tables     int   `json:"tables"`
	TablesDone int   `json:"tables_done"`
	Rows       int64 `json:"rows"`
}

// Status counts a snapshot's tables and rows.
func (s Snapshot) Status() SnapshotStatus {
	return SnapshotStatus{max(s.Tables, len(s.Scanned)), len(s.Scanned), s.Rows}
}

func (s SnapshotStatus) String() string {
	return fmt.Sprintf("%d of %d tables, %d rows", s.TablesDone, s.Tables, s.Rows)
}

// ReadStatus returns nil if the database is no mirror.
func ReadStatus(ctx context.Context, db *sql.DB) (*Status, error) {
	saved, err := ReadSaved(ctx, db)
	if errors.Is(err, sql.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return saved.Status(), nil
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
		DelaySeconds: delay.Seconds(), UnreadRecords: h.Unread,
	}
	if h.Unread == 0 && !s.Stopped { // else there are newer records than the last that we read
		s.SilenceSeconds, s.Silent = silence.Seconds(), silence > silentAfter
	}
	if h.Snapshot != (SnapshotStatus{}) {
		s.Snapshot = &h.Snapshot
	} else if p.Snapshot.Running {
		s.Snapshot = new(p.Snapshot.Status())
	}
	s.Summary = saved.summary(s, delay, silence)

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
	switch {
	case s.Silent:
		problem("the connector has been silent for %s: see its status in Kafka Connect%s", silence.Round(time.Second), saved.restartAdvice())
	case h.Failure != "":
		problem("%s", h.Failure)
	case delay > lateAfter:
		problem("the mirror is %s behind the source, or the connector does not answer signals%s", delay.Round(time.Second), saved.restartAdvice())
	case h.Unread == 0 && since(h.AwaitedSince) > lateAfter:
		problem("the connector has said nothing of a snapshot that was asked for in %s%s", since(h.AwaitedSince).Round(time.Second), saved.restartAdvice())
	}
	return s
}

// restartAdvice is empty unless a signal is unanswered. Db2's connector can roll back its own mark in the signal
// table, and then waits for that mark until its task is restarted.
func (saved Saved) restartAdvice() string {
	if saved.Health.AwaitedSince.IsZero() || saved.Health.Unread > 0 {
		return ""
	}
	return fmt.Sprintf(". If Kafka Connect shows it as running, restart its task: POST /connectors/%s/tasks/0/restart. "+
		"If it never answers, see that the source has the signal table that `tidelta mirror sql` prints",
		cmp.Or(saved.Progress.Source.Name, "NAME"))
}

// Awaited says what a `wait` that the mirror has not answered is waiting for. connector is its name until a row tells it.
func (saved Saved) Awaited(connector string) string {
	connector = cmp.Or(saved.Progress.Source.Name, connector)
	switch {
	case saved.Health.Stopped != "":
		return "the mirror"
	case saved.Health.Unread > 0:
		return fmt.Sprintf("the mirror to apply %d records from the connector %s", saved.Health.Unread, connector)
	case saved.Health.Snapshot != SnapshotStatus{} || saved.Progress.Snapshot.Running:
		return "the connector " + connector + " to end its snapshot"
	}
	return "an answer from the connector " + connector + ": see in Kafka Connect that it is neither paused nor failed"
}

func (saved Saved) summary(s *Status, delay, silence time.Duration) string {
	if saved.Progress.Source.Connector == "" {
		return "no row has come from a connector yet"
	}
	text := fmt.Sprintf("%s, %s behind, %d records unread, last heard %s ago",
		saved.Progress.Source, delay.Round(10*time.Millisecond), s.UnreadRecords, silence.Round(time.Second))
	if s.Snapshot != nil {
		text += "; a snapshot is at " + s.Snapshot.String()
	} else if saved.RefreshAsked {
		text += "; a refresh is asked for"
	}
	return text
}
