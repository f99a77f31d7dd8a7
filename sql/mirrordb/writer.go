package mirrordb

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/sql"
)

// Unsent is Debezium's placeholder for a value that it did not send. In a Change, it leaves the column as it is.
const Unsent = "__debezium_unavailable_value"

// writeTimeout is long because, after a snapshot, the mirror scans whole tables for rows to delete.
const writeTimeout = 2 * time.Hour

// Change is a row's new values, or its deletion.
type Change struct {
	Values []*string // one text value for each column; if Gone is set, only the key columns are filled
	Gone   bool
	Origin
}

// Origin identifies the source transaction that made a change.
type Origin struct {
	Transaction int64 // lets the outbox group changes by transaction
	Committed   time.Time
}

// Mode says what a write does besides changing rows.
type Mode struct {
	Report   bool // put the changed keys in the outbox
	MarkSeen bool // remember the keys, so that these rows are not deleted when the snapshot ends
}

// Writer writes to the mirror on one connection. Statements are queued until Flush or Commit. After an error, only Close works.
type Writer struct {
	conn          *pgx.Conn
	revision      int64
	batch         *pgx.Batch
	inTransaction bool
}

// OpenWriter connects, and reads the progress that was last committed.
func OpenWriter(ctx context.Context, db *sql.DB) (w *Writer, progress Progress, err error) {
	conn, err := db.Session(ctx)
	if err != nil {
		return nil, progress, err
	}
	ctx, cancel := context.WithTimeout(ctx, sql.CallTimeout)
	defer cancel()
	w = &Writer{conn: conn, batch: &pgx.Batch{}}
	_, err = conn.Exec(ctx, query("write/configure").Text, writeTimeout.Milliseconds())
	if err == nil {
		err = conn.QueryRow(ctx, query("write/saved").Text).Scan(&w.revision, &progress)
	}
	if err != nil {
		w.Close(ctx)
		return nil, progress, sql.Describe("write/saved", err)
	}
	return w, progress, nil
}

// Close rolls back the open transaction, and disconnects.
func (w *Writer) Close(ctx context.Context) { _ = w.conn.Close(ctx) }

func (w *Writer) queue(q sql.Query, args ...any) *pgx.QueuedQuery {
	if !w.inTransaction {
		w.inTransaction = true
		w.batch.Queue("BEGIN")
		w.batch.Queue(query("write/fence").Text, w.revision)
	}
	return w.batch.Queue(q.Text, args...)
}

// Flush sends the queued statements, and leaves the transaction open.
func (w *Writer) Flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout+time.Minute) // the extra minute lets the server's timeout fire first
	defer cancel()
	batch := w.batch
	w.batch = &pgx.Batch{}
	err := w.conn.SendBatch(ctx, batch).Close()
	if sql.Code(err) == sql.DivisionByZero {
		return errors.New("another instance has written to the mirror")
	}
	return sql.Describe("write/apply", err)
}

// KeepOpen keeps the server from ending the open transaction for being idle.
func (w *Writer) KeepOpen(ctx context.Context) error {
	w.batch.Queue("SELECT")
	return w.Flush(ctx)
}

// Commit commits the queued changes together with the mirror's progress.
func (w *Writer) Commit(ctx context.Context, progress Progress) error {
	w.queue(query("write/save"), progress)
	w.batch.Queue("COMMIT")
	w.revision++
	w.inTransaction = false
	return w.Flush(ctx)
}

// Apply writes changes, which must have different keys. A change that leaves its row as it was stays out of the outbox.
func (w *Writer) Apply(t *Table, changes []Change, mode Mode) {
	gone, transactions, committed := make([]bool, len(changes)), make([]int64, len(changes)), make([]time.Time, len(changes))
	for i, change := range changes {
		gone[i], transactions[i], committed[i] = change.Gone, change.Transaction, change.Committed
	}
	args := []any{mode.Report, mode.MarkSeen, gone, transactions, committed}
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

// Stored reads the mirror's row for each change's key, as text. A row is nil if the key is absent.
func (w *Writer) Stored(ctx context.Context, t *Table, changes []Change) ([][]*string, error) {
	var keys []any
	for _, column := range t.Key {
		keys = append(keys, columnOf(changes, column))
	}
	var stored [][]*string
	w.queue(t.stored, keys...).Query(func(rows pgx.Rows) (err error) {
		stored, err = pgx.CollectRows(rows, pgx.RowTo[[]*string])
		return err
	})
	err := w.Flush(ctx)
	return stored, err
}

// Want records that the connector must resend these rows. If the first key column is not an integer, it asks for the whole table.
func (w *Writer) Want(t *Table, changes []Change) {
	keys := []*string{nil}
	if strings.HasPrefix(t.Columns[t.Key[0]].Type, "int") {
		keys = columnOf(changes, t.Key[0])
	}
	w.queue(query("write/want"), t.Name, keys)
}

// Remove deletes a table's rows. If keepSeen is set, it keeps those written with Mode.MarkSeen since the last ForgetSeen.
func (w *Writer) Remove(t *Table, keepSeen bool, origin Origin, mode Mode) {
	w.queue(t.remove, mode.Report, keepSeen, origin.Transaction, origin.Committed)
}

// ForgetSeen clears the keys that Mode.MarkSeen has recorded.
func (w *Writer) ForgetSeen() { w.queue(query("write/forget_seen")) }

// Empty removes all rows from the tables, without putting anything in the outbox.
func (w *Writer) Empty(tables Tables) {
	w.queue(Queries.Render("write/empty", slices.Collect(maps.Values(tables))))
}

// Analyze runs ANALYZE, so that PostgreSQL plans the first index build's queries well.
func (w *Writer) Analyze(tables Tables) {
	w.queue(Queries.Render("write/analyze", slices.Collect(maps.Values(tables))))
}
