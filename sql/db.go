// Package sql holds every query, one named file each, and the code that runs them.
package sql

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// applicationName tells our transactions from the shop's, which the second look waits for.
	applicationName = "tidelta"
	maxConnections  = 12
	connectTimeout  = 10 * time.Second
	// callTimeout ends a call to a server that hangs with its socket open. A server that works
	// gives up sooner, by the statement_timeout in session/configure.
	callTimeout = 150 * time.Second
	// surveyTimeout is the same for a query over whole tables, and goes with shared/plan_scans.
	surveyTimeout = 31 * time.Minute
)

// Config says where the Commerce tables are.
type Config struct {
	URL      string
	Schema   string // empty: the role's search path
	TimeZone string // of the Commerce timestamps; empty: UTC
	Watches  []Watch
}

// DB is a pool of connections to the Commerce database.
type DB struct {
	pool         *pgxpool.Pool
	watches      []Watch
	bells        bells
	schemaAbsent bool // see ForReading
}

// strayAt finds a URL whose password has a bare @ or /. pgx would take a part of that password for
// the host or the database, which its errors quote.
var strayAt = regexp.MustCompile(`^postgres(ql)?://[^/@]*[/@][^?]*@`)

// Open prepares a pool. It connects when first used.
func Open(ctx context.Context, config Config) (*DB, error) {
	poolConfig, err := pgxpool.ParseConfig(config.URL)
	if err != nil || strayAt.MatchString(config.URL) {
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
		_, err := conn.Exec(ctx, query("session/configure"), config.TimeZone, config.Schema)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, poolConfig)
	if err != nil {
		return nil, err
	}
	return &DB{pool: pool, watches: config.Watches, bells: newBells()}, nil
}

// Close waits for the connections in use, then closes them all.
func (db *DB) Close() { db.pool.Close() }

// Now reads the database's clock, which is the one that instances share.
func (db *DB) Now(ctx context.Context) (time.Time, error) {
	return one(ctx, db, pgx.RowTo[time.Time], "session/now")
}

// exec runs a named statement and returns the number of rows that it changed.
func (db *DB) exec(ctx context.Context, name string, args ...any) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	tag, err := db.pool.Exec(ctx, query(name), args...)
	return tag.RowsAffected(), describe(name, err)
}

// do is exec for callers that need no count.
func (db *DB) do(ctx context.Context, name string, args ...any) error {
	_, err := db.exec(ctx, name, args...)
	return err
}

// send runs a batch as one transaction in one message, so that a frozen client holds no lock.
func (db *DB) send(ctx context.Context, what string, batch *pgx.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return describe(what, db.pool.SendBatch(ctx, batch).Close())
}

// all runs a named query and returns its rows.
func all[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], name string, args ...any) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	rows, _ := db.pool.Query(ctx, query(name), args...) // CollectRows returns the error
	values, err := pgx.CollectRows(rows, scan)
	return values, describe(name, err)
}

// one runs a named query and returns its first row, or ErrNotFound.
func one[T any](ctx context.Context, db *DB, scan pgx.RowToFunc[T], name string, args ...any) (value T, err error) {
	values, err := all(ctx, db, scan, name, args...)
	if err != nil {
		return value, err
	}
	if len(values) == 0 {
		return value, fmt.Errorf("%s: %w", name, ErrNotFound)
	}
	return values[0], nil
}
