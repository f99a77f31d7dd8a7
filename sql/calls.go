package sql

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Reader runs queries. It is a DB or a Snapshot.
type Reader interface {
	Run(context.Context, *Reads) error
}

// Reads is a list of queries that go to the server in one round trip.
type Reads struct {
	batch   pgx.Batch
	names   []string
	timeout time.Duration // 0 means CallTimeout
	budget  *budget       // limits the memory of the rows read; nil means no limit
	timings []Timing
	mark    time.Time // when the previous query ended
}

// LongReads returns Reads with a timeout that is long enough for queries that scan whole tables.
func LongReads() *Reads {
	r := &Reads{timeout: scanTimeout + time.Minute} // the extra minute lets PostgreSQL's timeout fire first
	r.batch.Queue(query("session/set_timeout").Text, scanTimeout.Milliseconds())
	return r
}

// Collect adds a query to r. When r is run, the query's rows are appended to dst.
// Columns are matched to T's fields by name, ignoring case and underscores.
func Collect[T any](r *Reads, dst *[]T, q Query, args ...any) {
	collect(r, dst, pgx.RowToStructByName[T], q, args)
}

// CollectValues is like Collect, but for a query of one column, whose values it appends to dst.
func CollectValues[T any](r *Reads, dst *[]T, q Query, args ...any) {
	collect(r, dst, pgx.RowTo[T], q, args)
}

func collect[T any](r *Reads, dst *[]T, scan pgx.RowToFunc[T], q Query, args []any) {
	r.batch.Queue(q.Text, args...).Query(func(rows pgx.Rows) (err error) {
		answered := time.Now()
		*dst, err = pgx.AppendRows(*dst, rows, metered(r.budget, scan))
		fetched := time.Now()
		r.timings = append(r.timings, Timing{q.Name, answered.Sub(r.mark), fetched.Sub(answered)})
		r.mark = fetched
		return Describe(q.Name, err)
	})
	r.names = append(r.names, q.Name)
}

type batchSender interface {
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
}

func (r *Reads) send(ctx context.Context, to batchSender, shape Shape) error {
	for _, queued := range r.batch.QueuedQueries {
		queued.SQL = shape.Fit(queued.SQL)
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, CallTimeout))
	defer cancel()
	r.mark = time.Now()
	err := to.SendBatch(ctx, &r.batch).Close()
	if len(r.names) == 1 {
		return Describe(r.names[0], err)
	}
	return Describe("batch", err)
}

// Run sends r's queries in one transaction, and appends their rows to the slices that were given to Collect.
func (db *DB) Run(ctx context.Context, r *Reads) error {
	return db.fitted(ctx, func(shape Shape) error { return r.send(ctx, db.pool, shape) })
}

// Rows runs one query, and returns its rows. It matches columns to fields as Collect does.
func Rows[T any](ctx context.Context, from Reader, q Query, args ...any) ([]T, error) {
	return Scanned(ctx, from, pgx.RowToStructByName[T], q, args...)
}

// Values runs a query of one column, and returns its values.
func Values[T any](ctx context.Context, from Reader, q Query, args ...any) ([]T, error) {
	return Scanned(ctx, from, pgx.RowTo[T], q, args...)
}

// Scanned runs a query, and converts each row with `scan`. Use it when the columns are not known at compile time.
func Scanned[T any](ctx context.Context, from Reader, scan pgx.RowToFunc[T], q Query, args ...any) ([]T, error) {
	var r Reads
	values := []T{} // not nil, so that an empty result is [] in JSON
	collect(&r, &values, scan, q, args)
	if err := from.Run(ctx, &r); err != nil {
		return nil, err
	}
	return values, nil
}

// Row returns the first row of a query, or ErrNotFound.
func Row[T any](ctx context.Context, from Reader, q Query, args ...any) (T, error) {
	rows, err := Rows[T](ctx, from, q, args...)
	return first(q, rows, err)
}

// Value runs a query of one column, and returns the first value or ErrNotFound.
func Value[T any](ctx context.Context, from Reader, q Query, args ...any) (T, error) {
	values, err := Values[T](ctx, from, q, args...)
	return first(q, values, err)
}

func first[T any](q Query, values []T, err error) (none T, _ error) {
	if err == nil && len(values) == 0 {
		err = fmt.Errorf("%s: %w", q.Name, ErrNotFound)
	}
	if err != nil {
		return none, err
	}
	return values[0], nil
}

// Exec runs a statement or a script, and returns the number of rows that it changed.
func (db *DB) Exec(ctx context.Context, q Query, args ...any) (changed int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	err = db.fitted(ctx, func(shape Shape) error {
		tag, err := db.pool.Exec(ctx, shape.Fit(q.Text), args...)
		changed = tag.RowsAffected()
		return err
	})
	return changed, Describe(q.Name, err)
}

// Do runs a statement or a script like Exec, but does not return the number of rows.
func (db *DB) Do(ctx context.Context, q Query, args ...any) error {
	_, err := db.Exec(ctx, q, args...)
	return err
}

// Batch is a list of statements that are committed together.
type Batch struct{ batch pgx.Batch }

// Add appends a statement to the batch.
func (b *Batch) Add(q Query, args ...any) { b.batch.Queue(q.Text, args...) }

// Send runs a batch's statements in one transaction. It sends them in one message, so that a freeze of this process cannot
// leave the transaction half done, with its locks blocking others. `name` identifies the batch in error messages.
func (db *DB) Send(ctx context.Context, name string, b *Batch) error {
	return db.Run(ctx, &Reads{batch: b.batch, names: []string{name}})
}
