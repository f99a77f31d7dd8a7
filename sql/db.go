// Package sql is the client of PostgreSQL.
//
//	db.go        the pool, with primary.go, pooler.go and zone.go for the checks of a connection
//	queries.go   loads named queries from .sql files
//	calls.go     runs queries, with errors.go for their failures
//	snapshot.go  snapshots and tickets, with budget.go for their memory
//	shape.go     fits queries to the shop's tables
//	guard.go     lets an instance refuse its own calls
//	migrate.go   creates and upgrades the tidelta schema
//
// The queries are in the packages shop, changes, state and mirrordb.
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
	// maxConnections leaves most of PostgreSQL's default 100 connections to the shop.
	maxConnections = 12
	// maxIdleTime gives connections back to the shop soon after a burst of work.
	maxIdleTime = time.Minute
	// connectTimeout lets a connection move on from a host that does not answer.
	connectTimeout = 10 * time.Second
	// poolPingTimeout leaves Ping time to try a connection outside the pool.
	poolPingTimeout = 2 * time.Second
	// CallTimeout ends a call to a hung server. A working server gives up sooner, by its statement_timeout.
	CallTimeout = 150 * time.Second
	// scanTimeout is for a query over whole tables. Counting twenty million entries takes minutes.
	scanTimeout = 30 * time.Minute
)

// Config says where the Commerce tables are.
type Config struct {
	URL      string
	Schema   string // empty means the role's search path
	TimeZone string // the zone of the Commerce timestamps; empty means UTC, if RequireZone passes
	// Tables are locked by every snapshot. shop.Open fills them in.
	Tables []string
	Access Access
}

// DB is a pool of connections to the Commerce database.
type DB struct {
	// KnownMirror is set once this process has prepared the database as a mirror.
	KnownMirror *atomic.Bool

	pool                       *pgxpool.Pool
	beginSnapshot, beginTicket Query
	shapes                     *shapes
	raw                        bool // queries are sent as they are written
	zoneGiven                  bool
	guard                      *atomic.Pointer[Guard]
}

// unescapedPassword finds a URL whose password has a bare @ or /. pgx would take a part of that password for
// the host or the database, which its errors quote.
var unescapedPassword = regexp.MustCompile(`^postgres(ql)?://[^/@]*[/@][^?]*@`)

// Open prepares a pool. It connects when first used.
func Open(ctx context.Context, config Config) (*DB, error) {
	poolConfig, err := pgxpool.ParseConfig(config.URL)
	if err != nil || unescapedPassword.MatchString(config.URL) {
		// pgx's error quotes the URL, and may fail to hide the password of a malformed URL.
		return nil, errors.New("TIDELTA_DATABASE_URL is not a PostgreSQL URL: write it as postgres://user:password@host:5432/database, " +
			"with %40 for an @ and %2F for a / in the password, and check the files that it names")
	}
	poolConfig.MaxConns = maxConnections
	poolConfig.MaxConnIdleTime = maxIdleTime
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
		raw: true, zoneGiven: config.TimeZone != "", guard: new(atomic.Pointer[Guard]), KnownMirror: new(atomic.Bool),
		beginSnapshot: SessionQueries.Render("session/snapshot", tables), beginTicket: SessionQueries.Render("session/ticket", tables),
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
	return db, err
}

// Close waits for the connections in use, then closes them all.
func (db *DB) Close() { db.pool.Close() }

// Now reads the database's clock, which all instances share.
func (db *DB) Now(ctx context.Context) (time.Time, error) {
	return Value[time.Time](ctx, db, query("session/now"))
}

// Ping reports whether the database answers. If the pool is full, it opens a separate connection.
func (db *DB) Ping(ctx context.Context) error {
	pooled, cancel := context.WithTimeout(ctx, poolPingTimeout)
	defer cancel()
	err := db.pool.Ping(pooled)
	if use := db.pool.Stat(); err == nil || use.AcquiredConns() < use.MaxConns()-1 {
		return Describe("ping", err)
	}
	conn, err := pgx.ConnectConfig(ctx, db.pool.Config().ConnConfig)
	if err == nil {
		err = conn.Close(ctx)
	}
	return Describe("ping", err)
}

// Session takes a connection out of the pool for good. The caller closes it.
func (db *DB) Session(ctx context.Context) (*pgx.Conn, error) {
	pooled, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, Describe("session", err)
	}
	return pooled.Hijack(), nil
}
