package sql

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Ping reports whether the database answers. A pool that is merely busy does not count against it.
func (db *DB) Ping(ctx context.Context) error {
	pooled, cancel := context.WithTimeout(ctx, 2*time.Second)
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
