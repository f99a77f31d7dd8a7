package sql

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Guard is called before each database call, and may refuse it by returning an error. The Reader is the connection that the
// call would use.
type Guard func(context.Context, Reader) error

// SetGuard makes every later database call check with guard first. A call skips the check if its context comes from Unguarded.
func (db *DB) SetGuard(guard Guard) { db.guard.Store(&guard) }

type unguardedKey struct{}

// Unguarded returns a context with which database calls skip the Guard's check.
func Unguarded(ctx context.Context) context.Context {
	return context.WithValue(ctx, unguardedKey{}, true)
}

func (db *DB) askGuard(ctx context.Context, conn *pgx.Conn) error {
	guard := db.guard.Load()
	if guard == nil || ctx.Value(unguardedKey{}) != nil {
		return nil
	}
	return (*guard)(ctx, connReader{conn})
}

type connReader struct{ conn *pgx.Conn }

func (c connReader) Run(ctx context.Context, r *Reads) error { return r.send(ctx, c.conn, asWritten{}) }
