package state

import (
	"context"

	"github.com/jackc/pgx/v5"

	"tidelta/sql"
)

// LeaderLock is the advisory lock that one instance holds at a time, on a connection of its own.
type LeaderLock struct{ conn *pgx.Conn }

// OpenLeaderLock opens the lock's connection, without taking the lock.
func OpenLeaderLock(ctx context.Context, db *sql.DB) (LeaderLock, error) {
	conn, err := db.Session(ctx)
	return LeaderLock{conn}, err
}

// Try takes the lock if it is free, and reports whether this instance holds it.
func (l LeaderLock) Try(ctx context.Context) (held bool, err error) {
	if err := l.Keep(ctx); err != nil {
		return false, err
	}
	lead := query("instance/lead")
	err = l.conn.QueryRow(ctx, lead.Text).Scan(&held)
	return held, sql.Describe(lead.Name, err)
}

// Keep pings the database, since an idle connection would be closed and lose the lock. It fails if the server is read-only.
func (l LeaderLock) Keep(ctx context.Context) error {
	return sql.Describe("instance/lead", sql.RequireWritable(ctx, l.conn.PgConn()))
}

// Close frees the lock.
func (l LeaderLock) Close(ctx context.Context) { _ = l.conn.Close(ctx) }
