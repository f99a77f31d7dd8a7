// Package mirror copies a Commerce database that tidelta cannot read itself, from the records that
// Debezium publishes, and reports what changes to the outbox.
//
//	mirror.go    sets up, and applies nothing while the connector's records cannot be trusted
//	session.go   reads the source topic
//	applier.go   keeps the source's transactions whole, and drops what a connector sends again
//	row.go       turns a record into a row's change
//	doubles.go   knows a record that was written to the topic twice
//	moved.go     keeps the rows that one statement moves onto each other's keys
//	write.go     writes the changes that have gathered
//	snapshot.go  follows snapshots, and removes what a full one did not bring
//	signals.go   asks the connector for a snapshot, for a large text, or whether we have caught up
package mirror

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/retry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/mirrordb"
	"tidelta/sql/state"
)

// thenRefresh follows the advice on what to mend.
const thenRefresh = ", then run `tidelta mirror refresh`"

// Mirror applies one env's source topic to its database.
type Mirror struct {
	mirrordb.Definition
	Env     string
	DB      *sql.DB
	Kafka   *producer.Producer
	Retries *retry.Tracker
	// Wake ends the poller's rest once changes are in the outbox.
	Wake func(...state.Loop)

	tables mirrordb.Tables
}

// Prepare makes the mirror's tables. It comes before the database is migrated.
func (m *Mirror) Prepare(ctx context.Context) (err error) {
	if err := m.Create(ctx, m.DB); err != nil {
		return err
	}
	m.tables, err = m.Read(ctx, m.DB)
	return err
}

// Lead follows the source topic until ctx ends. It calls work once the mirror has every table's
// rows, so that indexes can be built from it. Only the leader calls it.
func (m *Mirror) Lead(ctx context.Context, work func(context.Context) error) error {
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return m.run(ctx) })
	tasks.Go(func() error {
		err := retry.Poll(ctx, 2*tickInterval, func() (bool, error) {
			saved, _ := mirrordb.ReadSaved(ctx, m.DB) // run reports a database that is down
			return saved.Progress.Ready(), nil
		})
		if err != nil {
			return err
		}
		return work(ctx)
	})
	return tasks.Wait()
}

// run follows the topic, and opens a new session after each failure or stop.
func (m *Mirror) run(ctx context.Context) error {
	for skipFor := int64(0); ; {
		var s *session
		// Only opening is retried here, or the tracker would go on showing an outage that has ended.
		err := m.Retries.Until(ctx, "mirror", func() (err error) {
			s, err = m.open(ctx, skipFor)
			return err
		})
		if err != nil {
			return err
		}
		skipFor = 0
		err = s.follow(ctx)
		s.close(ctx)

		var stop *debezium.SettingError
		if errors.As(err, &stop) {
			slog.Error("the mirror has stopped", "error", err)
			s.health.Stopped = err.Error() + thenRefresh
			err = m.Retries.Until(ctx, "mirror", func() (err error) {
				skipFor, err = m.holdStill(ctx, s)
				return err
			})
		} else if ctx.Err() == nil {
			slog.Warn("the mirror goes back to its last commit", "error", err)
			err = retry.Sleep(ctx, time.Second)
		}
		if err != nil {
			return err
		}
	}
}

// holdStill keeps a mirror stopped until a refresh is asked for or the topic is made anew. It returns
// the number of the refresh that is due, or 0.
func (m *Mirror) holdStill(ctx context.Context, stopped *session) (refresh int64, err error) {
	if err := mirrordb.NoteHealth(ctx, m.DB, stopped.health); err != nil {
		return 0, err
	}
	err = retry.Poll(ctx, 3*tickInterval, func() (bool, error) {
		due, err := mirrordb.ReadDue(ctx, m.DB)
		if err != nil {
			return false, err
		}
		if due.RefreshAsked > stopped.committed.RefreshBegun {
			refresh = due.RefreshAsked
			return true, nil
		}
		if due.RefreshAsked > stopped.committed.RefreshEnded {
			refresh = due.RefreshAsked // one that has not ended will also bring what the old topic held
		}
		topic, err := m.Kafka.EnsureMirrorTopics(ctx)
		return topic.ID != stopped.topic.ID, err
	})
	return refresh, err
}

// Followed lists what the connector must send for a definition.
func Followed(d mirrordb.Definition) (tables []debezium.Table) {
	custom := d.CustomTables()
	for _, table := range d.Tables {
		if slices.Contains(custom, table.Name) {
			continue
		}
		captured := debezium.Table{Name: table.Name, Optional: table.Optional}
		for _, column := range table.Columns() {
			captured.Columns = append(captured.Columns, column.Name)
		}
		tables = append(tables, captured)
	}
	for _, name := range custom {
		tables = append(tables, debezium.Table{Name: name})
	}
	return tables
}
