package sql

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Guard is called before each database call, with that call's connection, and may refuse the call by returning an error.
type Guard func(context.Context, Reader) error

// SetGuard makes every later database call check with guard first, unless its context comes from Unguarded.
func (db *DB) SetGuard(guard Guard) { db.guard.Store(&guard) }

type unguardedKey struct{}

// Unguarded returns a context whose database calls skip the Guard.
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
