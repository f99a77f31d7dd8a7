package sql

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Guard may refuse a call to the database. The Reader is the connection that the call would use.
type Guard func(context.Context, Reader) error

// SetGuard has every later call ask guard, unless its context is Unguarded.
func (db *DB) SetGuard(guard Guard) { db.guard.Store(&guard) }

type unguardedKey struct{}

// Unguarded returns a context whose calls do not ask the Guard.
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
