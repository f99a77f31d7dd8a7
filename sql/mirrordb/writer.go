package mirrordb

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"github.com/jackc/pgx/v5"

	"tidelta/sql"
)

// Unsent stands in a Change for a column that keeps its stored value. No value is mistaken for it,
// as it is what Debezium sends in place of one.
const Unsent = "__debezium_unavailable_value"

// writeTimeout is a little longer than the statement_timeout in write/configure, so that the server's error comes first.
const writeTimeout = 121 * time.Minute

// Change is what a row becomes.
type Change struct {
	Values []*string // for each of the table's columns, as text; only the key's if the row is Gone
	Gone   bool
	Origin
}

// Origin is the source transaction that made a change.
type Origin struct {
	Transaction int64 // tells it from the others in the outbox
	Committed   time.Time
}

// Mode says what a write does besides changing rows.
type Mode struct {
	Report bool // put the changed keys in the outbox
	Note   bool // remember the keys for the snapshot under way
}

// Writer writes to the mirror on one connection. Its statements gather until Flush or Commit sends
// them, and all up to a Commit are one transaction. After an error it can only be closed.
type Writer struct {
	conn     *pgx.Conn
	revision int64
	batch    *pgx.Batch
	begun    bool
}

// OpenWriter also returns the progress that was last committed.
func OpenWriter(ctx context.Context, db *sql.DB) (w *Writer, progress Progress, err error) {
	conn, err := db.Session(ctx)
	if err != nil {
		return nil, progress, err
	}
	ctx, cancel := context.WithTimeout(ctx, sql.CallTimeout)
	defer cancel()
	w = &Writer{conn: conn, batch: &pgx.Batch{}}
	var saved []byte
	if _, err = conn.Exec(ctx, query("write/configure").Text); err == nil {
		err = conn.QueryRow(ctx, query("write/saved").Text).Scan(&w.revision, &saved)
	}
	if err == nil {
		err = json.Unmarshal(saved, &progress)
	}
	if err != nil {
		w.Close(ctx)
		return nil, progress, sql.Describe("write/saved", err)
	}
	return w, progress, nil
}

// Close drops what is not committed.
func (w *Writer) Close(ctx context.Context) { _ = w.conn.Close(ctx) }

func (w *Writer) queue(q sql.Query, args ...any) *pgx.QueuedQuery {
	if !w.begun {
		w.begun = true
		w.batch.Queue("BEGIN")
		w.batch.Queue(query("write/fence").Text, w.revision)
	}
	return w.batch.Queue(q.Text, args...)
}

// Flush sends what has gathered, and leaves the transaction open.
func (w *Writer) Flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	batch := w.batch
	w.batch = &pgx.Batch{}
	err := w.conn.SendBatch(ctx, batch).Close()
	if sql.Code(err) == sql.DivisionByZero {
		return errors.New("another instance has written to the mirror")
	}
	return sql.Describe("write/apply", err)
}

// KeepOpen keeps the server from ending a transaction that waits for the rest of its records.
func (w *Writer) KeepOpen(ctx context.Context) error {
	w.batch.Queue("SELECT")
	return w.Flush(ctx)
}

// Commit ends the transaction, and stores the progress with it.
func (w *Writer) Commit(ctx context.Context, progress Progress) error {
	text, err := json.Marshal(progress)
	if err != nil {
		return err
	}
	w.queue(query("write/save"), text)
	w.batch.Queue("COMMIT")
	w.revision, w.begun = w.revision+1, false
	return w.Flush(ctx)
}

// Apply writes changes, of which no two may have one key. A row that stays as it was reports nothing.
func (w *Writer) Apply(t *Table, changes []Change, mode Mode) {
	gone, transactions, committed := make([]bool, len(changes)), make([]int64, len(changes)), make([]time.Time, len(changes))
	for i, change := range changes {
		gone[i], transactions[i], committed[i] = change.Gone, change.Transaction, change.Committed
	}
	args := []any{mode.Report, mode.Note, gone, transactions, committed}
	for column := range t.Columns {
		args = append(args, columnOf(changes, column))
	}
	w.queue(t.apply, args...)
}

func columnOf(changes []Change, column int) []*string {
	values := make([]*string, len(changes))
	for i, change := range changes {
		values[i] = change.Values[column]
	}
	return values
}

// Stored returns the row that each change would replace, as text, or nil where there is none.
func (w *Writer) Stored(ctx context.Context, t *Table, changes []Change) ([][]*string, error) {
	var keys []any
	for _, column := range t.Key {
		keys = append(keys, columnOf(changes, column))
	}
	stored := make([][]*string, len(changes))
	w.queue(t.stored, keys...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var number int
			var values []*string
			if err := rows.Scan(&number, &values); err != nil {
				return err
			}
			stored[number-1] = values
		}
		return rows.Err()
	})
	return stored, w.Flush(ctx)
}

// Want notes that the connector must be asked for the rows of some changes.
func (w *Writer) Want(t *Table, changes []Change) {
	keys := []*string{nil}
	if strings.HasPrefix(t.Columns[t.Key[0]].Type, "int") {
		keys = columnOf(changes, t.Key[0])
	}
	w.queue(query("write/want"), t.Name, keys)
}

// RemoveAll deletes every row of a table.
func (w *Writer) RemoveAll(t *Table, origin Origin, mode Mode) {
	w.queue(t.remove, mode.Report, false, origin.Transaction, origin.Committed)
}

// RemoveUnnoted deletes the rows whose keys were not noted since ForgetNoted.
func (w *Writer) RemoveUnnoted(t *Table, origin Origin, mode Mode) {
	w.queue(t.remove, mode.Report, true, origin.Transaction, origin.Committed)
}

// ForgetNoted forgets the keys that writes have noted.
func (w *Writer) ForgetNoted() { w.queue(query("write/forget_seen")) }

// Empty removes all rows, and reports nothing.
func (w *Writer) Empty(tables Tables) {
	w.queue(Queries.Render("write/empty", slices.Collect(maps.Values(tables))))
}

// Analyze gives the planner the statistics that the first build needs.
func (w *Writer) Analyze(tables Tables) {
	w.queue(Queries.Render("write/analyze", slices.Collect(maps.Values(tables))))
}
