// Package sql is the way to PostgreSQL: the pool, snapshots and tickets, errors and migrations.
// The queries are in three packages, of which each may use those before it:
//
//	shop     reads the Commerce tables
//	changes  delta rows, capture, the outbox and links
//	state    tidelta's other tables: runs, targets, dead letters, history
package sql

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// applicationName marks our transactions, so that the second look waits only for the shop's.
	applicationName = "tidelta"
	maxConnections  = 12
	connectTimeout  = 10 * time.Second
	// CallTimeout ends a call to a server that hangs with its socket open. A server that works
	// gives up sooner, by the statement_timeout in session/configure.
	CallTimeout = 150 * time.Second
	// scanTimeout is the same for a query over whole tables, and goes with session/plan_scans.
	scanTimeout = 31 * time.Minute
)

// Config says where the Commerce tables are.
type Config struct {
	URL      string
	Schema   string // empty: the role's search path
	TimeZone string // of the Commerce timestamps; empty: UTC, but see RequireZone
	// Tables are locked by every snapshot. shop.Open fills them in.
	Tables []string
	Access Access
}

// DB is a pool of connections to the Commerce database.
type DB struct {
	pool *pgxpool.Pool
	// The scripts that begin a snapshot, without and with a ticket.
	plain, ticketed Query
	shapes          *shapes
	raw             bool // queries are sent as they are written
	zoneGiven       bool
	guard           *atomic.Pointer[Guard]
}

// unescapedPassword finds a URL whose password has a bare @ or /. pgx would take a part of that password for
// the host or the database, which its errors quote.
var unescapedPassword = regexp.MustCompile(`^postgres(ql)?://[^/@]*[/@][^?]*@`)

// Open prepares a pool. It connects when first used.
func Open(ctx context.Context, config Config) (*DB, error) {
	poolConfig, err := pgxpool.ParseConfig(config.URL)
	if err != nil || unescapedPassword.MatchString(config.URL) {
		// pgx quotes the URL, and cannot be sure to find the password in one that is malformed.
		return nil, errors.New("TIDELTA_DATABASE_URL is not a PostgreSQL URL: write it as postgres://user:password@host:5432/database, " +
			"with %40 for an @ and %2F for a / in the password, and check the files that it names")
	}
	poolConfig.MaxConns = maxConnections
	poolConfig.MaxConnIdleTime = time.Minute
	poolConfig.PingTimeout = connectTimeout
	poolConfig.ConnConfig.ConnectTimeout = connectTimeout
	poolConfig.ConnConfig.RuntimeParams["application_name"] = applicationName
	poolConfig.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if err := requireOwnSession(ctx, conn); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, query("session/configure").Text, ZoneName(config.TimeZone), config.Schema)
		return err
	}
	tables := strings.Join(config.Tables, ", ")
	db := &DB{
		raw: true, zoneGiven: config.TimeZone != "", guard: new(atomic.Pointer[Guard]),
		plain: SessionQueries.Render("session/snapshot", tables), ticketed: SessionQueries.Render("session/ticket", tables),
	}
	config.Access.chooseServer(poolConfig)
	if config.Access == Write {
		poolConfig.ConnConfig.Tracer = readOnlyWatch{db}
	}
	poolConfig.PrepareConn = func(ctx context.Context, conn *pgx.Conn) (keep bool, err error) {
		if config.Access == Write && turnedReadOnly(ctx, conn.PgConn()) {
			return false, nil
		}
		return true, db.askGuard(ctx, conn)
	}
	db.pool, err = pgxpool.NewWithConfig(ctx, poolConfig)
	if err != nil {
		return nil, err
	}
	return db, nil
}

// Close waits for the connections in use, then closes them all.
func (db *DB) Close() { db.pool.Close() }

// Now reads the database's clock, which is the one that instances share.
func (db *DB) Now(ctx context.Context) (time.Time, error) {
	return Value[time.Time](ctx, db, query("session/now"))
}

// Session takes a connection out of the pool, for work that outlasts a statement. The caller closes it.
func (db *DB) Session(ctx context.Context) (*pgx.Conn, error) {
	pooled, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, Describe("session", err)
	}
	return pooled.Hijack(), nil
}
