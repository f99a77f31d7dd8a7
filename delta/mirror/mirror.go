// Package mirror keeps a PostgreSQL copy of a Commerce database that tidelta cannot read directly. It applies the
// records that Debezium publishes, and puts the changed keys in the outbox.
//
//	mirror.go      starts the mirror, and stops it while the connector's records cannot be trusted
//	session.go     reads the source topic
//	applier.go     keeps the source's transactions whole, and drops changes that are delivered again
//	row.go         turns a record into a row's change
//	duplicates.go  recognises a record that was written to the topic twice
//	moved.go       handles an UPDATE that swaps or shifts the keys of several rows
//	write.go       writes the queued changes
//	snapshot.go    follows Debezium's snapshots, and deletes the rows that a full snapshot did not include
//	signals.go     asks the connector to resend all tables or a large text value, or to prove that it is up to date
package mirror

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/background"
	"tidelta/internal/retry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/mirrordb"
)

const (
	thenRefresh = ", then run `tidelta mirror refresh`"
	// restAfterError keeps a persistent failure from causing a tight loop.
	restAfterError = time.Second
	// idleInterval is how often a mirror checks whether it can continue, while it is stopped or not yet ready.
	idleInterval = 2 * tickInterval
)

// Mirror applies one env's Debezium topic to its PostgreSQL database.
type Mirror struct {
	mirrordb.Definition
	Env     string
	DB      *sql.DB
	Kafka   *producer.Producer
	Retries *retry.Tracker
	// Reported is rung when the mirror has put changes in the outbox. It wakes the job that sends them to Kafka.
	Reported background.Bell

	tables mirrordb.Tables
}

// Prepare creates the mirror's tables. It must run before the database is migrated.
func (m *Mirror) Prepare(ctx context.Context) (err error) {
	if err := m.Create(ctx, m.DB); err != nil {
		return err
	}
	m.DB.KnownMirror.Store(true)
	m.tables, err = m.Read(ctx, m.DB)
	return err
}

// Lead applies Debezium's records until ctx ends. Only the leader runs it. It calls `work` once the mirror is ready to be indexed.
func (m *Mirror) Lead(ctx context.Context, work func(context.Context) error) error {
	tasks, ctx := errgroup.WithContext(ctx)
	job := background.Job{Name: "mirror", Turn: m.follow, Rest: background.Every(restAfterError)}
	tasks.Go(func() error { return background.Run(ctx, m.Retries, job) })
	tasks.Go(func() error {
		err := retry.Poll(ctx, idleInterval, func() (bool, error) {
			saved, _ := mirrordb.ReadSaved(ctx, m.DB) // the job above reports database errors
			return saved.Progress.Ready(), nil
		})
		if err != nil {
			return err
		}
		return work(ctx)
	})
	return tasks.Wait()
}

// The follow method applies Debezium's records, and returns when an error occurs. A debezium.SettingError is the exception:
// the method then waits for the operator to fix the problem, and continues.
func (m *Mirror) follow(ctx context.Context) error {
	var skipFor int64
	for {
		var s *session
		// Retry only m.open, not the whole session, or `tidelta status` would still show an outage after reconnecting.
		err := m.Retries.Until(ctx, "mirror", func() (err error) {
			s, err = m.open(ctx, skipFor)
			return err
		})
		if err != nil {
			return err
		}
		err = s.run(ctx)
		if !isStop(err) {
			if ctx.Err() == nil {
				slog.Warn("the mirror goes back to its last commit", "error", err)
			}
			return ctx.Err()
		}
		slog.Error("the mirror has stopped", "error", err)
		s.health.Stopped = err.Error() + thenRefresh
		err = m.Retries.Until(ctx, "mirror", func() (err error) {
			skipFor, err = m.stayStopped(ctx, s)
			return err
		})
		if err != nil {
			return err
		}
	}
}

func isStop(err error) bool { return errors.As(err, new(*debezium.SettingError)) }

// stayStopped waits until the operator runs `tidelta mirror refresh`, or Debezium's topic is recreated. Refresh requests are
// numbered. It returns the number of the request that is still to be completed, or 0 if there is none.
func (m *Mirror) stayStopped(ctx context.Context, stopped *session) (refresh int64, err error) {
	if err := mirrordb.SaveHealth(ctx, m.DB, stopped.health); err != nil {
		return 0, err
	}
	err = retry.Poll(ctx, idleInterval, func() (bool, error) {
		due, err := mirrordb.ReadDue(ctx, m.DB)
		if err != nil {
			return false, err
		}
		if due.RefreshAsked > stopped.committed.RefreshBegun {
			refresh = due.RefreshAsked
			return true, nil
		}
		if due.RefreshAsked > stopped.committed.RefreshEnded {
			// A refresh began but did not finish. If the topic was recreated, its records are lost, so run the refresh again.
			refresh = due.RefreshAsked
		}
		topic, err := m.Kafka.EnsureMirrorTopics(ctx)
		return topic.ID != stopped.topic.ID, err
	})
	return refresh, err
}

// Followed lists the tables and columns that the connector must send.
func Followed(d mirrordb.Definition) (tables []debezium.Table) {
	custom := d.CustomTables()
	for _, table := range d.Tables {
		if slices.Contains(custom, table.Name) {
			continue
		}
		followed := debezium.Table{Name: table.Name, Optional: table.Optional}
		for _, column := range table.Columns() {
			followed.Columns = append(followed.Columns, column.Name)
		}
		tables = append(tables, followed)
	}
	for _, name := range custom {
		tables = append(tables, debezium.Table{Name: name})
	}
	return tables
}
