package sql

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"tidelta/internal/retry"
)

// Snapshot is a read-only view of the database at one instant.
type Snapshot struct {
	// Ticket is the version of every document built from this snapshot. A higher ticket always
	// saw a later database.
	Ticket int64
	// Now is the database's clock at the snapshot. It decides which offers are valid.
	Now time.Time
	// Timings lists the queries run so far.
	Timings []Timing

	db   *DB
	conn *pgxpool.Conn
}

// DB returns the database that the snapshot is of.
func (s *Snapshot) DB() *DB { return s.db }

// Timing is what one query took: until its first row, and then to fetch the rest.
type Timing struct {
	Query            string
	Execution, Fetch time.Duration
}

// WithTicket calls read with a snapshot that has a ticket. The snapshot ends when read returns,
// so read must not wait on Kafka or the engine.
func (db *DB) WithTicket(ctx context.Context, read func(*Snapshot) error) error {
	return db.snapshot(ctx, "session/ticket", read, func(s *Snapshot, results []*pgconn.Result) {
		s.Now = time.UnixMicro(firstNumber(results[len(results)-2])).UTC()
		s.Ticket = firstNumber(results[len(results)-1])
	})
}

// WithSnapshot is WithTicket for readers that send nothing to the engine. It writes nothing.
func (db *DB) WithSnapshot(ctx context.Context, read func(*Snapshot) error) error {
	return db.snapshot(ctx, "session/snapshot", read, func(s *Snapshot, results []*pgconn.Result) {
		s.Now = time.UnixMicro(firstNumber(results[len(results)-1])).UTC()
	})
}

func (db *DB) snapshot(ctx context.Context, begin string, read func(*Snapshot) error, fill func(*Snapshot, []*pgconn.Result)) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, results, err := db.begin(ctx, begin)
	// Autovacuum locks a table for a moment when it shortens it.
	for attempt := 1; sqlState(err) == lockNotAvailable && attempt < 20 && retry.Sleep(ctx, 50*time.Millisecond) == nil; attempt++ {
		conn, results, err = db.begin(ctx, begin)
	}
	if err != nil {
		return describe(begin, err)
	}
	defer conn.Release() // the pool closes a connection that is still in a transaction
	s := &Snapshot{db: db, conn: conn}
	fill(s, results)
	err = read(s)
	_, _ = conn.Exec(ctx, "ROLLBACK") // what was read stands, whether or not this gets through
	return err
}

func (db *DB) begin(ctx context.Context, name string) (*pgxpool.Conn, []*pgconn.Result, error) {
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	results, err := conn.Conn().PgConn().Exec(ctx, query(name)).ReadAll()
	if err != nil {
		_ = conn.Conn().Close(ctx) // it may hold the ticket lock, which outlives a rollback
		conn.Release()
	}
	return conn, results, err
}

func firstNumber(result *pgconn.Result) int64 {
	number, _ := strconv.ParseInt(string(result.Rows[0][0]), 10, 64) // a bigint, as text
	return number
}

// reads is a list of queries that go to the server in one round trip.
type reads struct {
	batch   pgx.Batch
	timeout time.Duration // if not callTimeout
	timings []Timing
	mark    time.Time
}

// collect adds a query whose rows fill dst, a column to each field in order.
func collect[T any](r *reads, dst *[]T, name string, args ...any) {
	collectWith(r, dst, pgx.RowToStructByPos[T], name, args...)
}

// collectWith adds a query whose rows fill dst through scan.
func collectWith[T any](r *reads, dst *[]T, scan pgx.RowToFunc[T], name string, args ...any) {
	r.batch.Queue(query(name), args...).Query(func(rows pgx.Rows) (err error) {
		answered := time.Now()
		*dst, err = pgx.AppendRows(*dst, rows, scan)
		fetched := time.Now()
		r.timings = append(r.timings, Timing{name, answered.Sub(r.mark), fetched.Sub(answered)})
		r.mark = fetched
		return describe(name, err)
	})
}

// run sends the queries and fills their destinations.
func (s *Snapshot) run(ctx context.Context, r *reads) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, callTimeout))
	defer cancel()
	if s.db.schemaAbsent {
		for _, queued := range r.batch.QueuedQueries {
			queued.SQL = withStandIns(queued.SQL)
		}
	}
	r.mark = time.Now()
	err := s.conn.SendBatch(ctx, &r.batch).Close()
	s.Timings = append(s.Timings, r.timings...)
	return describe("batch", err)
}

// read runs one query.
func read[T any](ctx context.Context, s *Snapshot, scan pgx.RowToFunc[T], name string, args ...any) ([]T, error) {
	var r reads
	var values []T
	collectWith(&r, &values, scan, name, args...)
	err := s.run(ctx, &r)
	return values, err
}
