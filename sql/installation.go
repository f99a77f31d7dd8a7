package sql

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/retry"
)

// Installation is the one row that says whose schema this is.
type Installation struct {
	ID            string
	Env           string
	PausedAt      *time.Time
	Stamp         int64
	SchemaVersion int
}

// Paused reports whether all writes are held.
func (i Installation) Paused() bool { return i.PausedAt != nil }

// Installation reads the row, and refuses a schema that this binary must not use for env.
func (db *DB) Installation(ctx context.Context, env string) (Installation, error) {
	const undefinedTable = "42P01"
	i, err := one(ctx, db, pgx.RowToStructByPos[Installation], "installation/read")
	switch {
	case sqlState(err) == undefinedTable || errors.Is(err, ErrNotFound):
		return i, ErrNotInstalled
	case err != nil:
		return i, err
	case i.Env != env:
		return i, retry.Fatal(fmt.Errorf("this database serves TIDELTA_ENV=%s, not %s: one database serves one env", i.Env, env))
	}
	return i, i.checkVersion()
}

func (i Installation) checkVersion() error {
	switch {
	case i.SchemaVersion > schemaVersion():
		return ErrNewerSchema
	case i.SchemaVersion < schemaVersion():
		return ErrNotInstalled
	}
	return nil
}

// SetPaused holds or releases all writes, on every instance.
func (db *DB) SetPaused(ctx context.Context, paused bool) error {
	return db.do(ctx, "installation/pause", paused)
}

// RaiseStamp lifts the stamp to the last ticket issued, and at least to floor. It returns
// ErrNotFound if the stamp is that high already.
func (db *DB) RaiseStamp(ctx context.Context, floor int64) (int64, error) {
	return one(ctx, db, pgx.RowTo[int64], "installation/stamp", floor)
}

// KnownTopic is a Kafka topic as we last saw it.
type KnownTopic struct {
	Name, ID  string
	Since     time.Time
	Recreated bool
}

// Topics lists the topics recorded so far.
func (db *DB) Topics(ctx context.Context) ([]KnownTopic, error) {
	return all(ctx, db, pgx.RowToStructByPos[KnownTopic], "installation/topics")
}

// RecordTopics notes Kafka's id of each topic, by name.
func (db *DB) RecordTopics(ctx context.Context, ids map[string]string) error {
	return db.do(ctx, "installation/record_topics", ids)
}
