package state

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// DeadLetter is an id whose documents could not be written, or a Kafka record that is not an event.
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

// Dropped reports whether an operator has stopped the retries.
func (l DeadLetter) Dropped() bool { return l.SourceID != nil && l.RetryAt == nil }

// Bury records a dead letter for each id that failed in the batch with this ticket.
func Bury(ctx context.Context, db *sql.DB, kind event.Kind, ticket int64, failures map[int64]error) error {
	return bury(ctx, db, kind, ticket, failures, false)
}

// BuryUnwidened records a dead letter for an id whose dependents cannot be found.
// Each retry looks for the dependents again, until NoteWidened is called.
func BuryUnwidened(ctx context.Context, db *sql.DB, kind event.Kind, id int64, cause error) error {
	return bury(ctx, db, kind, 0, map[int64]error{id: fmt.Errorf("its dependents cannot be found: %w", cause)}, true)
}

// NoteWidened records, in the dead letters of ids, that their dependents have been found and published.
func NoteWidened(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	return db.Do(ctx, query("dead/widened"), kind, ids)
}

func bury(ctx context.Context, db *sql.DB, kind event.Kind, ticket int64, failures map[int64]error, unwidened bool) error {
	var names []shop.Named
	ids := slices.Sorted(maps.Keys(failures))
	err := db.WithSnapshot(ctx, func(s *sql.Snapshot) (err error) {
		names, err = shop.Names(ctx, s, kind, ids)
		return err
	})
	if sql.IsDataError(err) { // the part number or identifier may itself be the unreadable value
		names, err = make([]shop.Named, len(ids)), nil
		for i, id := range ids {
			names[i].ID = id
		}
	}
	if err != nil {
		return err
	}
	var notes []RunNote
	for _, n := range names {
		n.Name = storable(n.Name)
		notes = append(notes, failureNote(failures[n.ID], CodeNotBuilt, StageOf(kind), fmt.Sprintf("%s (%d)", n.Name, n.ID)))
		attempts, err := sql.Value[int](ctx, db, query("dead/bury"), kind, n.ID, n.Name, storable(failures[n.ID].Error()), ticket, unwidened)
		if err != nil {
			return err
		}
		if attempts == 1 {
			slog.Error("dead letter", "kind", kind, "id", n.ID, "name", n.Name, "error", failures[n.ID])
		}
	}
	return addNotes(ctx, db, nil, notes)
}

// BuryRecord records a dead letter for a Kafka record that is not an event. place says where in Kafka the record was.
func BuryRecord(ctx context.Context, db *sql.DB, place string, value []byte, reason error) error {
	// The reason may quote the record's bytes. It is escaped to ASCII, which the database can store whatever its encoding.
	why := printableASCII(fmt.Sprintf("%.*s", reasonLength, reason))
	slog.Error("dead letter", "record", place, "error", why)
	return db.Do(ctx, query("dead/bury_record"), place, why, value[:min(len(value), keptRecordBytes)])
}

const (
	// reasonLength caps the length of a dead letter's reason, because the reason is logged and may quote a large Kafka record.
	reasonLength = 1000
	// keptRecordBytes caps the stored part of a bad Kafka record. With Kafka's default size limit, a record can be
	// larger than this only if it was compressed.
	keptRecordBytes = 1 << 20
)

func printableASCII(text string) string {
	var printable strings.Builder
	for _, r := range text {
		if ' ' <= r && r <= '~' {
			printable.WriteRune(r)
		} else {
			printable.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return printable.String()
}

// storable replaces the bytes that a PostgreSQL text column refuses: invalid UTF-8 and NUL.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// DeadAmong returns the given ids that have a dead letter.
func DeadAmong(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("dead/among"), kind, ids)
}

// ClearDeadLetters removes the dead letters of ids that the batch with this ticket has written. A dead letter stays if
// the same batch or a later one recorded it, or if the id's dependents have not been found yet.
func ClearDeadLetters(ctx context.Context, db *sql.DB, kind event.Kind, ticket int64, ids []int64) error {
	return db.Do(ctx, query("dead/clear"), kind, ids, ticket)
}

// DeadLetters lists the oldest dead letters, except those that an operator has dropped.
func DeadLetters(ctx context.Context, db *sql.DB, limit int) ([]DeadLetter, error) {
	return sql.Rows[DeadLetter](ctx, db, query("dead/list"), limit)
}

// CountDeadLetters counts the dead letters, except those that an operator has dropped.
func CountDeadLetters(ctx context.Context, db *sql.DB) (int64, error) {
	return sql.Value[int64](ctx, db, query("dead/count"))
}

// RetryDeadLetters puts dead letters' ids back in the outbox. `chosen` selects letters by "#number", id or name; nil selects all.
func RetryDeadLetters(ctx context.Context, db *sql.DB, chosen []string) (int64, error) {
	return sql.Value[int64](ctx, db, query("dead/retry"), chosen, false)
}

// RetryDueDeadLetters retries the dead letters whose retry time has come.
func RetryDueDeadLetters(ctx context.Context, db *sql.DB) error {
	return db.Do(ctx, query("dead/retry"), nil, true)
}

// DropDeadLetters stops retrying the chosen dead letters. Their rows are kept until their documents are correct.
func DropDeadLetters(ctx context.Context, db *sql.DB, chosen []string) (int64, error) {
	return sql.Value[int64](ctx, db, query("dead/drop"), chosen)
}

// DroppedLetters summarises the dead letters that an operator has stopped retrying. Their documents may still be wrong.
type DroppedLetters struct {
	Count   int64  `json:"count"`
	Example string `json:"example,omitempty"` // the name of one letter
}

// ReadDroppedLetters counts the dead letters that an operator has dropped.
func ReadDroppedLetters(ctx context.Context, db *sql.DB) (DroppedLetters, error) {
	return sql.Row[DroppedLetters](ctx, db, query("dead/dropped_summary"))
}

// ReviveDroppedLetters schedules a retry of every dead letter that an operator has dropped.
func ReviveDroppedLetters(ctx context.Context, db *sql.DB) error {
	return db.Do(ctx, query("dead/revive"))
}

// DeadLetterOf returns the dead letter of an id, dropped or not, or ErrNotFound.
func DeadLetterOf(ctx context.Context, db *sql.DB, kind event.Kind, id int64) (DeadLetter, error) {
	return sql.Row[DeadLetter](ctx, db, query("dead/of"), kind, id)
}
