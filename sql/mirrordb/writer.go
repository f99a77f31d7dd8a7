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

// Unsent is Debezium's placeholder for a value that it did not send. A column with this value in a Change is left as it is.
const Unsent = "__debezium_unavailable_value"

// writeTimeout is long because, after a Debezium snapshot, the mirror scans whole tables for rows to delete.
const writeTimeout = 2 * time.Hour

// Change is a row's new values, or its deletion.
type Change struct {
	Values []*string // one text value for each column; if Gone is set, only the key columns are filled
	Gone   bool
	Origin
}

// Origin identifies the transaction in the source database that made a change.
type Origin struct {
	Transaction int64 // an id that lets the outbox group changes by transaction
	Committed   time.Time
}

// Mode says what a write does besides changing rows.
type Mode struct {
	Report   bool // put the changed keys in the outbox
	MarkSeen bool // remember the keys, so that these rows are not deleted when Debezium's snapshot ends
}

// Writer writes to the mirror on one connection. Statements are queued until Flush or Commit, and
// each Commit ends one transaction. After an error the Writer can only be closed.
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

// KeepOpen sends a trivial statement, so that the server does not end the open transaction for being idle.
func (w *Writer) KeepOpen(ctx context.Context) error {
	w.batch.Queue("SELECT")
	return w.Flush(ctx)
}

// Commit stores the mirror's progress and commits it together with the queued changes.
func (w *Writer) Commit(ctx context.Context, progress Progress) error {
	w.queue(query("write/save"), progress)
	w.batch.Queue("COMMIT")
	w.revision++
	w.inTransaction = false
	return w.Flush(ctx)
}

// Apply writes changes, which must all have different keys. A change that leaves its row as it was is not put in the outbox.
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

// Stored reads the mirror's current row for the key of each change. The values are text. A row is nil if the key is absent.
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

// Want records that the connector must be asked to resend the rows in changes. If the table's first key column is not an
// integer, the whole table must be resent.
func (w *Writer) Want(t *Table, changes []Change) {
	keys := []*string{nil}
	if strings.HasPrefix(t.Columns[t.Key[0]].Type, "int") {
		keys = columnOf(changes, t.Key[0])
	}
	w.queue(query("write/want"), t.Name, keys)
}

// Remove deletes a table's rows. If keepSeen is set, it keeps each row that was written with Mode.MarkSeen after
// the last call of ForgetSeen.
func (w *Writer) Remove(t *Table, keepSeen bool, origin Origin, mode Mode) {
	w.queue(t.remove, mode.Report, keepSeen, origin.Transaction, origin.Committed)
}

// ForgetSeen clears the keys that Mode.MarkSeen has recorded.
func (w *Writer) ForgetSeen() { w.queue(query("write/forget_seen")) }

// Empty removes all rows from the tables, without putting anything in the outbox.
func (w *Writer) Empty(tables Tables) {
	w.queue(Queries.Render("write/empty", slices.Collect(maps.Values(tables))))
}

// Analyze runs ANALYZE on the tables, so that PostgreSQL plans the queries of the first index build well.
func (w *Writer) Analyze(tables Tables) {
	w.queue(Queries.Render("write/analyze", slices.Collect(maps.Values(tables))))
}
