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

// Unsent, as a value in a Change, keeps the column's stored value. It is Debezium's own placeholder for a missing value.
const Unsent = "__debezium_unavailable_value"

// writeTimeout is long, because deleting the rows that a snapshot did not send reads whole tables.
const writeTimeout = 2 * time.Hour

// Change is a row's new values, or its deletion.
type Change struct {
	Values []*string // for each of the table's columns, as text; a row that is Gone has only its key
	Gone   bool
	Origin
}

// Origin is the source transaction that made a change.
type Origin struct {
	Transaction int64 // tells transactions apart in the outbox
	Committed   time.Time
}

// Mode says what a write does besides changing rows.
type Mode struct {
	Report   bool // put the changed keys in the outbox
	MarkSeen bool // record the keys, so that the running snapshot keeps these rows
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
	ctx, cancel := context.WithTimeout(ctx, writeTimeout+time.Minute) // lets the server's own timeout come first
	defer cancel()
	batch := w.batch
	w.batch = &pgx.Batch{}
	err := w.conn.SendBatch(ctx, batch).Close()
	if sql.Code(err) == sql.DivisionByZero {
		return errors.New("another instance has written to the mirror")
	}
	return sql.Describe("write/apply", err)
}

// KeepOpen keeps an open transaction from reaching the server's idle timeout.
func (w *Writer) KeepOpen(ctx context.Context) error {
	w.batch.Queue("SELECT")
	return w.Flush(ctx)
}

// Commit ends the transaction, and stores the progress with it.
func (w *Writer) Commit(ctx context.Context, progress Progress) error {
	w.queue(query("write/save"), progress)
	w.batch.Queue("COMMIT")
	w.revision++
	w.inTransaction = false
	return w.Flush(ctx)
}

// Apply writes changes, which must all have different keys. A row that stays as it was reports nothing.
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

// Stored returns the row that each change would replace, as text, or nil where there is none.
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

// Want records that the connector must resend the changed rows, or the whole table if its key does not start with an integer.
func (w *Writer) Want(t *Table, changes []Change) {
	keys := []*string{nil}
	if strings.HasPrefix(t.Columns[t.Key[0]].Type, "int") {
		keys = columnOf(changes, t.Key[0])
	}
	w.queue(query("write/want"), t.Name, keys)
}

// Remove deletes a table's rows. With keepSeen, it keeps the rows that were written with Mode.MarkSeen since ForgetSeen.
func (w *Writer) Remove(t *Table, keepSeen bool, origin Origin, mode Mode) {
	w.queue(t.remove, mode.Report, keepSeen, origin.Transaction, origin.Committed)
}

// ForgetSeen clears the keys that Mode.MarkSeen has recorded.
func (w *Writer) ForgetSeen() { w.queue(query("write/forget_seen")) }

// Empty removes all rows, and reports nothing.
func (w *Writer) Empty(tables Tables) {
	w.queue(Queries.Render("write/empty", slices.Collect(maps.Values(tables))))
}

// Analyze gives the planner the statistics that the first build needs.
func (w *Writer) Analyze(tables Tables) {
	w.queue(Queries.Render("write/analyze", slices.Collect(maps.Values(tables))))
}
