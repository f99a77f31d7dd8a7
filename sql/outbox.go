package sql

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
)

// Due is what the poller has to do besides looking at the delta tables.
type Due struct {
	Asked  int64
	Forced bool // `wait` has asked for a full round
	Paused bool
	Outbox bool
	Held   bool
	Alarms bool
	Others []Loop // those of which a round is asked
}

// Due reads the poller's agenda in one cheap query. It listens for the other loops too, which
// spares an idle instance a poll for each.
func (db *DB) Due(ctx context.Context) (Due, error) {
	due, err := one(ctx, db, pgx.RowToStructByPos[Due], "outbox/due")
	db.bells.ring(due.Others)
	return due, err
}

// Change is a row of the outbox.
type Change struct {
	ID          int64
	Subject     Subject
	Keys        []int64
	Action      event.Action
	Cause       event.Cause
	Transaction int64
	ReportedAt  time.Time
	ClaimedAt   time.Time
}

// Outbox returns the oldest changes of an origin, ending at maxRows rows or once maxKeys are reached.
func (db *DB) Outbox(ctx context.Context, origin Origin, maxKeys, maxRows int) ([]Change, error) {
	return all(ctx, db, pgx.RowToStructByPos[Change], "outbox/page", origin.feeds(), origin.IsFeed, maxKeys, maxRows)
}

// RemoveFromOutbox forgets changes that Kafka has acknowledged.
func (db *DB) RemoveFromOutbox(ctx context.Context, ids []int64) error {
	return db.do(ctx, "outbox/remove", ids)
}

// Report adds a change to the outbox, for the poller to publish.
func (db *DB) Report(ctx context.Context, subject Subject, keys []int64, action event.Action, cause event.Cause) error {
	return db.do(ctx, "outbox/report", subject, keys, action, cause)
}

// WaitingInOutbox counts the changes in the outbox.
func (db *DB) WaitingInOutbox(ctx context.Context) (Waiting, error) {
	return one(ctx, db, pgx.RowToStructByPos[Waiting], "outbox/waiting")
}

// RingAlarms reports the entries whose offers have started or ended.
func (db *DB) RingAlarms(ctx context.Context) error { return db.do(ctx, "outbox/ring") }

// Resolved is an id of an index type, or a store to rebuild, that a raw key leads to.
type Resolved struct {
	Subject Subject
	Action  event.Action
	ID      int64
}

// Resolve follows the raw keys of a subject that is not an index type.
func (s *Snapshot) Resolve(ctx context.Context, subject Subject, keys []int64) ([]Resolved, error) {
	return read(ctx, s, pgx.RowToStructByPos[Resolved], "resolve/"+string(subject), keys)
}

// NamedEntry is an entry and its part number. Several owners may use one part number.
type NamedEntry struct {
	PartNumber string
	ID         int64
}

// EntriesNamed finds entries by part number.
func (db *DB) EntriesNamed(ctx context.Context, partNumbers []string) ([]NamedEntry, error) {
	return all(ctx, db, pgx.RowToStructByPos[NamedEntry], "outbox/entries_named", partNumbers)
}
