// Package sql is tidelta's PostgreSQL client.
//
//	db.go        the connection pool; primary.go, pooler.go and zone.go check its connections
//	queries.go   loads named queries from .sql files
//	calls.go     runs queries; errors.go classifies their failures
//	snapshot.go  snapshot transactions and tickets; budget.go limits the memory for the rows read
//	shape.go     adapts queries to the tables and columns that the shop has
//	guard.go     a hook that can block this instance's queries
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
	// applicationName identifies tidelta's connections, so that a second look does not wait for tidelta's own transactions.
	applicationName = "tidelta"
	// maxConnections leaves most of PostgreSQL's default 100 connections to the shop.
	maxConnections = 12
	// maxIdleTime is short, so that the shop gets the connections' slots back soon after a burst of work.
	maxIdleTime = time.Minute
	// connectTimeout limits the wait for a silent host, so that the URL's next host can be tried.
	connectTimeout = 10 * time.Second
	// poolPingTimeout limits Ping's wait for a pooled connection, leaving time to try a new one.
	poolPingTimeout = 2 * time.Second
	// CallTimeout limits a query on the client side, in case the server hangs. Normally statement_timeout ends the query first.
	CallTimeout = 150 * time.Second
	// scanTimeout is for a query over whole tables. Counting twenty million entries takes minutes.
	scanTimeout = 30 * time.Minute
)

// Config says where the Commerce tables are.
type Config struct {
	URL      string
	Schema   string // empty means that the database user's search_path is used
	TimeZone string // the time zone of Commerce's timestamps; if empty, UTC is assumed (see RequireZone)
	// Tables lists the tables that every snapshot transaction locks. shop.Open sets this field.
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
	raw                        bool // send queries unchanged, without adapting them to the shop's tables
	zoneGiven                  bool
	guard                      *atomic.Pointer[Guard]
}

// unescapedPassword matches a URL whose password has an unescaped @ or /. pgx would show part of such a password in its errors.
var unescapedPassword = regexp.MustCompile(`^postgres(ql)?://[^/@]*[/@][^?]*@`)

// Open creates the connection pool, which connects at the first query.
func Open(ctx context.Context, config Config) (*DB, error) {
	poolConfig, err := pgxpool.ParseConfig(config.URL)
	if err != nil || unescapedPassword.MatchString(config.URL) {
		// pgx's error quotes the URL, and may fail to hide the password if the URL is malformed.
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

// Session removes a connection from the pool permanently. The caller must close the connection.
func (db *DB) Session(ctx context.Context) (*pgx.Conn, error) {
	pooled, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, Describe("session", err)
	}
	return pooled.Hijack(), nil
}
