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
	// silentAfter is longer than a working connector is ever silent, since the mirror probes it after a quiet minute.
	silentAfter = 150 * time.Second
	// lateAfter is the delay that `status` calls a problem, as does the alert TideltaMirrorBehind.
	lateAfter = 5 * time.Minute
)

// Health is what the leader knows of the connector.
type Health struct {
	Stopped string        `json:"stopped"` // why the mirror has stopped
	Failure string        `json:"failure"` // why the last signal failed
	Unread  int64         `json:"unread"`  // records on the source topic that are not applied
	HeardAt time.Time     `json:"heard_at"`
	Delay   time.Duration `json:"delay"`    // how long the last change or probe took to arrive
	AskedAt time.Time     `json:"asked_at"` // when the connector's unanswered probe was sent
	// AwaitedSince is when the unanswered signal was sent, or last made progress.
	AwaitedSince time.Time `json:"awaited_since"`
	// Snapshot shows an uncommitted snapshot, which the stored Progress cannot show.
	Snapshot SnapshotStatus `json:"snapshot"`
}

// SaveHealth stores the health for `status`.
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

// ReadSaved returns sql.ErrNotFound if the database is not a mirror.
func ReadSaved(ctx context.Context, db *sql.DB) (Saved, error) {
	return sql.Row[Saved](ctx, db, query("status/read"))
}

// Status is the mirror's part of what `status --json` prints.
type Status struct {
	Summary  string   `json:"summary"`
	Problems []string `json:"-"`
	Source   string   `json:"source"` // empty until the first row has come
	// Ready is set once the first snapshot is complete, so that indexes can be built.
	Ready   bool `json:"ready"`
	Stopped bool `json:"stopped"`
	Silent  bool `json:"silent"` // the connector has sent nothing for silentAfter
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

// Status counts the snapshot's tables and rows so far.
func (s Snapshot) Status() SnapshotStatus {
	return SnapshotStatus{max(s.Tables, len(s.Scanned)), len(s.Scanned), s.Rows}
}

func (s SnapshotStatus) String() string {
	return fmt.Sprintf("%d of %d tables, %d rows", s.TablesDone, s.Tables, s.Rows)
}

// ReadStatus returns nil if the database is not a mirror.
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
	if h.Unread == 0 && !s.Stopped { // with unread records, HeardAt is out of date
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

// restartAdvice is empty unless a signal is unanswered. Db2's connector can roll back its own watermark in the signal
// table, and then waits for that watermark until it is restarted.
func (saved Saved) restartAdvice() string {
	if saved.Health.AwaitedSince.IsZero() || saved.Health.Unread > 0 {
		return ""
	}
	return fmt.Sprintf(". If Kafka Connect shows it as running, restart its task: POST /connectors/%s/tasks/0/restart. "+
		"If it never answers, see that the source has the signal table that `tidelta mirror sql` prints",
		cmp.Or(saved.Progress.Source.Name, "NAME"))
}

// Awaited says what `tidelta wait` is waiting for. connector is the name to show until the connector's first row.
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
