package sql

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
)

// DeadLetter is a thing whose documents could not be written, or a record that is not an event.
type DeadLetter struct {
	Number   int64      `json:"number"`
	Kind     string     `json:"kind"`
	SourceID *int64     `json:"id,string,omitempty"`
	Name     string     `json:"name"`
	Reason   string     `json:"reason"`
	Attempts int        `json:"attempts"`
	Since    time.Time  `json:"since"`
	RetryAt  *time.Time `json:"retry_at,omitempty"`
}

// Bury keeps a dead letter for each id that failed in the batch with this ticket.
func (db *DB) Bury(ctx context.Context, kind event.Kind, ticket int64, failures map[int64]error) error {
	type named struct {
		ID   int64
		Name string
	}
	var names []named
	ids := slices.Sorted(maps.Keys(failures))
	err := db.WithSnapshot(ctx, func(s *Snapshot) (err error) {
		names, err = read(ctx, s, pgx.RowToStructByPos[named], "dead/names", kind, ids)
		return err
	})
	if IsDataError(err) { // a name may be the very thing that cannot be read
		names, err = make([]named, len(ids)), nil
		for i, id := range ids {
			names[i].ID = id
		}
	}
	if err != nil {
		return err
	}
	var notes []RunNote
	for _, n := range names {
		notes = append(notes, failureNote(failures[n.ID], CodeNotBuilt, StageOf(kind), fmt.Sprintf("%s (%d)", n.Name, n.ID)))
		attempts, err := one(ctx, db, pgx.RowTo[int], "dead/bury", kind, n.ID, n.Name, storable(failures[n.ID].Error()), ticket)
		if err != nil {
			return err
		}
		if attempts == 1 {
			slog.Error("dead letter", "kind", kind, "id", n.ID, "name", n.Name, "error", failures[n.ID])
		}
	}
	return db.NoteRunUnderWay(ctx, notes...)
}

// BuryRecord keeps a record that is not an event. place says where on the topics it was.
func (db *DB) BuryRecord(ctx context.Context, place string, value []byte, reason error) error {
	slog.Error("dead letter", "record", place, "error", reason)
	return db.do(ctx, "dead/bury_record", place, storable(reason.Error()), value)
}

// storable makes text that quotes arbitrary bytes fit for a text column.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// DeadAmong returns those of ids that have a dead letter.
func (db *DB) DeadAmong(ctx context.Context, kind event.Kind, ids []int64) ([]int64, error) {
	return all(ctx, db, pgx.RowTo[int64], "dead/among", kind, ids)
}

// ClearDeadLetters removes the letters of ids that a batch with a later ticket has written.
func (db *DB) ClearDeadLetters(ctx context.Context, kind event.Kind, ticket int64, ids []int64) error {
	return db.do(ctx, "dead/clear", kind, ids, ticket)
}

// DeadLetters lists the oldest letters.
func (db *DB) DeadLetters(ctx context.Context, limit int) ([]DeadLetter, error) {
	return all(ctx, db, pgx.RowToStructByPos[DeadLetter], "dead/list", limit)
}

// CountDeadLetters counts them all.
func (db *DB) CountDeadLetters(ctx context.Context) (int64, error) {
	return one(ctx, db, pgx.RowTo[int64], "dead/count")
}

// RetryDeadLetters reports letters again, chosen by "#number", id or name, or all if chosen is nil.
func (db *DB) RetryDeadLetters(ctx context.Context, chosen []string) (int64, error) {
	return one(ctx, db, pgx.RowTo[int64], "dead/retry", chosen, false)
}

// RetryDueDeadLetters reports again the letters whose pause is over.
func (db *DB) RetryDueDeadLetters(ctx context.Context) error {
	return db.do(ctx, "dead/retry", nil, true)
}

// DropDeadLetters forgets letters, chosen as for RetryDeadLetters.
func (db *DB) DropDeadLetters(ctx context.Context, chosen []string) (int64, error) {
	return db.exec(ctx, "dead/drop", chosen)
}
