package sql

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"tidelta/internal/retry"
)

// If a table is locked when a snapshot begins, tidelta retries with doubling pauses. Many locks are brief, like autovacuum's.
const (
	firstLockPause = 25 * time.Millisecond // short, because a live change may be waiting for the snapshot
	lockPauseLimit = time.Second           // once the pause reaches this, the caller gets the error
)

// Snapshot is a read-only view of the database at one instant.
type Snapshot struct {
	// Ticket is the version of every document built from this snapshot. A snapshot with a higher ticket always sees a later state.
	Ticket int64
	// Now is the database's clock at the snapshot. It decides which offers are valid.
	Now time.Time
	// Timings lists the queries run so far.
	Timings []Timing

	db     *DB
	shape  Shape
	budget *budget
	conn   *pgxpool.Conn
}

// DB returns the database that the snapshot reads.
func (s *Snapshot) DB() *DB { return s.db }

// Shape returns the real names and types of the shop's tables and columns. The snapshot's queries are rewritten to match them.
func (s *Snapshot) Shape() Shape { return s.shape }

// Timing is how long one query took: Execution until the first row, and Fetch for the remaining rows.
type Timing struct {
	Query            string
	Execution, Fetch time.Duration
}

// WithTicket takes a ticket and a snapshot, and passes the snapshot to the callback. Snapshots must be brief, so the callback
// must not wait on other servers.
func (db *DB) WithTicket(ctx context.Context, read func(*Snapshot) error) error {
	return db.snapshot(ctx, db.beginTicket, read)
}

// WithSnapshot is like WithTicket, but takes no ticket, and so writes nothing.
func (db *DB) WithSnapshot(ctx context.Context, read func(*Snapshot) error) error {
	return db.snapshot(ctx, db.beginSnapshot, read)
}

func (db *DB) snapshot(ctx context.Context, begin Query, read func(*Snapshot) error) error {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	return db.fitted(ctx, func(shape Shape) error {
		script := shape.Fit(begin.Text)
		conn, results, err := db.begin(ctx, script)
		for pause := firstLockPause; Code(err) == LockNotAvailable && pause < lockPauseLimit && retry.Sleep(ctx, pause) == nil; pause *= 2 {
			conn, results, err = db.begin(ctx, script)
		}
		if err != nil {
			return Describe(begin.Name, err)
		}
		defer conn.Release() // if the transaction is still open, the pool closes the connection
		// The script's last result is the database's time. In the beginTicket script, one more result follows: the ticket.
		s, last := &Snapshot{db: db, shape: shape, conn: conn}, len(results)-1
		if begin.Name == db.beginTicket.Name {
			s.Ticket = firstNumber(results[last])
			last--
		}
		s.Now = time.UnixMicro(firstNumber(results[last])).UTC()
		err = read(s)
		_, _ = conn.Exec(ctx, "ROLLBACK") // the rows that were read are valid even if this fails
		return err
	})
}

func (db *DB) begin(ctx context.Context, script string) (*pgxpool.Conn, []*pgconn.Result, error) {
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	results, err := conn.Conn().PgConn().Exec(ctx, script).ReadAll()
	if err != nil {
		if _, lost := conn.Exec(ctx, query("session/recover").Text); lost != nil {
			_ = conn.Conn().Close(ctx) // the session may still have the lock for taking tickets, which would block other batches
		}
		conn.Release()
	}
	return conn, results, err
}

func firstNumber(result *pgconn.Result) int64 {
	number, _ := strconv.ParseInt(string(result.Rows[0][0]), 10, 64) // every caller's query selects an integer
	return number
}

// Conn returns the snapshot's connection, for running a user's custom query.
func (s *Snapshot) Conn() *pgx.Conn { return s.conn.Conn() }

// Run sends the queries in r in one round trip, and stores each result in the variable that was given with its query.
func (s *Snapshot) Run(ctx context.Context, r *Reads) error {
	r.budget = s.budget
	err := r.send(ctx, s.conn, s.shape)
	s.Timings = append(s.Timings, r.timings...)
	return err
}

// LookUp runs queries with planner settings for finding a few rows by their keys.
func (s *Snapshot) LookUp(ctx context.Context, add func(*Reads)) error {
	return s.planned(ctx, "session/plan_lookups", &Reads{}, add)
}

// Scan runs queries with planner settings for reading whole tables.
func (s *Snapshot) Scan(ctx context.Context, add func(*Reads)) error {
	return s.planned(ctx, "session/plan_scans", LongReads(), add)
}

// PlanFreely restores the usual planner settings for the queries added after it. Use it for tables that may lack an index.
func (r *Reads) PlanFreely() { r.batch.Queue(query("session/plan_freely").Text) }

func (s *Snapshot) planned(ctx context.Context, plan string, r *Reads, add func(*Reads)) error {
	r.batch.Queue(query(plan).Text)
	add(r)
	r.PlanFreely()
	return s.Run(ctx, r)
}
