package state

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/sql"
)

// Installation is the single row that says which env and clusters this schema belongs to.
type Installation struct {
	ID            string
	Env           string
	PausedAt      *time.Time
	Stamp         int64
	SchemaVersion int
	// EventFormat is the newest Kafka event format that any instance uses. An instance records its format before it publishes.
	EventFormat int
	Clusters
}

// Clusters has the cluster ids of the engine and of Kafka. An id is empty while it is unknown.
type Clusters struct{ EngineCluster, KafkaCluster string }

// ReadClusters returns the installation's recorded clusters.
func ReadClusters(ctx context.Context, from sql.Reader) (Clusters, error) {
	i, err := sql.Row[Installation](ctx, from, query("installation/read"))
	return i.Clusters, err
}

// IndexUUIDs lists the UUIDs of the indexes in use. It works even if the schema has yet to be migrated.
func IndexUUIDs(ctx context.Context, db *sql.DB) ([]string, error) {
	return sql.Values[string](ctx, db, query("installation/index_uuids"))
}

// TopicIDs lists the ids of the Kafka topics in use. It works even if the schema has yet to be migrated.
func TopicIDs(ctx context.Context, db *sql.DB) ([]string, error) {
	return sql.Values[string](ctx, db, query("installation/topic_ids"))
}

// Paused reports whether an operator has paused all writes.
func (i Installation) Paused() bool { return i.PausedAt != nil }

// ReadInstallation reads the installation's row. It fails if the schema belongs to another env or another version of tidelta.
func ReadInstallation(ctx context.Context, db *sql.DB, env string) (Installation, error) {
	const undefinedTable = "42P01"
	i, err := sql.Row[Installation](ctx, db, query("installation/read"))
	switch {
	case sql.Code(err) == undefinedTable || errors.Is(err, sql.ErrNotFound):
		return i, sql.ErrNotInstalled
	case err != nil:
		return i, err
	case i.Env != env:
		return i, retry.Fatal(fmt.Errorf("this database serves TIDELTA_ENV=%s, not %s: one database serves one env", i.Env, env))
	}
	return i, i.checkVersion()
}

func (i Installation) checkVersion() error {
	switch {
	case i.SchemaVersion > sql.SchemaVersion():
		return sql.ErrNewerSchema
	case i.SchemaVersion < sql.SchemaVersion(), i.EventFormat < event.Format:
		return sql.ErrNotInstalled
	}
	return nil
}

// RefuseNewerEvent fails fatally if a record is undecodable because a newer tidelta wrote it. Skipping it would lose a change.
func RefuseNewerEvent(ctx context.Context, db *sql.DB, undecoded error) error {
	newer, isNewer := errors.AsType[*event.NewerFormatError](undecoded)
	if !isNewer {
		return nil
	}
	i, err := sql.Row[Installation](ctx, db, query("installation/read"))
	if err != nil || newer.Format > i.EventFormat {
		return err
	}
	return retry.Fatal(fmt.Errorf("an event was written by a newer tidelta: upgrade this binary (%w)", newer))
}

// SetPaused pauses or resumes all writes, on every instance.
func SetPaused(ctx context.Context, db *sql.DB, paused bool) error {
	return db.Do(ctx, query("installation/pause"), paused)
}

// RaiseStamp raises the stamp, a rising number that is used to detect a database restore, to max(floor, latest ticket).
// It returns ErrNotFound if the stamp is already that high.
func RaiseStamp(ctx context.Context, db *sql.DB, floor int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("installation/stamp"), floor)
}

// KnownTopic is a Kafka topic as last seen. A changed ID shows that the topic was recreated.
type KnownTopic struct {
	Name, ID  string
	Since     time.Time
	Recreated bool
}

// Topics lists the Kafka topics that RecordTopics has stored.
func Topics(ctx context.Context, db *sql.DB) ([]KnownTopic, error) {
	return sql.Rows[KnownTopic](ctx, db, query("installation/topics"))
}

// RecordTopics stores the id that Kafka has given each topic. ids is keyed by topic name.
func RecordTopics(ctx context.Context, db *sql.DB, ids map[string]string) error {
	return db.Do(ctx, query("installation/record_topics"), ids)
}

// OptionalParts lists the optional Commerce tables and columns that the indexes are built from.
// The result `known` is false if SetOptionalParts has never been called.
func OptionalParts(ctx context.Context, db *sql.DB) (parts []string, known bool, err error) {
	parts, err = sql.Value[[]string](ctx, db, query("installation/optional_parts"))
	return parts, parts != nil, err
}

// SetOptionalParts records which of the optional Commerce tables and columns the indexes are built from.
func SetOptionalParts(ctx context.Context, db *sql.DB, parts []string) error {
	return db.Do(ctx, query("installation/set_optional_parts"), append([]string{}, parts...))
}
