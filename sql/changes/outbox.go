package changes

import (
	"context"
	"strings"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// Change is a row of the outbox.
type Change struct {
	ID          int64
	Subject     shop.Subject
	Keys        []int64
	Action      event.Action
	Cause       event.Cause
	Changed     string // the name of the changed table, or empty if it could be any table
	Transaction int64
	ReportedAt  time.Time
	TakenAt     time.Time `db:"claimed_at"`
}

// OutboxPage returns the oldest outbox rows that match origin and subjects, up to maxRows rows and about maxKeys keys.
func OutboxPage(ctx context.Context, db *sql.DB, origin Origin, subjects []shop.Subject, maxKeys, maxRows int) ([]Change, error) {
	return sql.Rows[Change](ctx, db, query("outbox/page"), origin.Feeds, origin.IsFeed, maxKeys, maxRows, subjects)
}

// SubjectsOtherThan lists the subjects that occur in the outbox but not in the `known` list.
func SubjectsOtherThan(ctx context.Context, db *sql.DB, known []shop.Subject) ([]string, error) {
	return sql.Values[string](ctx, db, query("outbox/other_subjects"), known)
}

// RemoveFromOutbox deletes the changes that Kafka has acknowledged.
func RemoveFromOutbox(ctx context.Context, db *sql.DB, ids []int64) error {
	return db.Do(ctx, query("outbox/remove"), ids)
}

// Report adds a change to the outbox, for the poller to publish.
func Report(ctx context.Context, db *sql.DB, subject shop.Subject, keys []int64, action event.Action, cause event.Cause) error {
	return db.Do(ctx, query("outbox/report"), subject, keys, action, cause)
}

// WaitingInOutbox counts the changes in the outbox.
func WaitingInOutbox(ctx context.Context, db *sql.DB) (Waiting, error) {
	return sql.Row[Waiting](ctx, db, query("outbox/waiting"))
}

// RingAlarms adds to the outbox the ids whose scheduled time has come, as when an offer starts. It deletes their Alarm rows.
func RingAlarms(ctx context.Context, db *sql.DB) error { return db.Do(ctx, query("outbox/ring")) }

// Resolved is an id to index, or the id of a store to rebuild.
type Resolved struct {
	Subject shop.Subject
	Action  event.Action
	ID      int64
}

// RawSubjects lists the kinds of key that Resolve accepts.
func RawSubjects() (subjects []shop.Subject) {
	for _, name := range Queries.Names(sql.Statement) {
		if subject, ok := strings.CutPrefix(name, "resolve/"); ok {
			subjects = append(subjects, shop.Subject(subject))
		}
	}
	return subjects
}

// Resolve takes the keys of changed rows, and finds the ids to index or the stores to rebuild as a result. For example, a
// page definition has no document of its own, so its key resolves to the entries and categories that use the definition.
func Resolve(ctx context.Context, s *sql.Snapshot, subject shop.Subject, keys []int64) ([]Resolved, error) {
	return sql.Rows[Resolved](ctx, s, query("resolve/"+string(subject)), keys)
}
