package sql

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrReadOnly means that the database's name leads to a server that takes no writes, as it may after a failover.
// Such a server grants advisory locks of its own, so an instance could lead there beside the real leader.
var ErrReadOnly = errors.New("the database is read-only: TIDELTA_DATABASE_URL must lead to the primary, with default_transaction_read_only off")

// RequireWritable asks the server, and returns ErrReadOnly unless the session can write.
func RequireWritable(ctx context.Context, conn *pgconn.PgConn) error {
	results, err := conn.Exec(ctx, query("session/read_only").Text).ReadAll()
	if err == nil && firstNumber(results[0]) != 0 {
		return ErrReadOnly
	}
	return err
}

// turnedReadOnly reports whether an open session has lost the right to write. The server announces that with its next
// reply, so a sound connection costs no round trip. It is asked all the same, since a pooler may announce an old value.
func turnedReadOnly(ctx context.Context, conn *pgconn.PgConn) bool {
	if conn.ParameterStatus("default_transaction_read_only") != "on" && conn.ParameterStatus("in_hot_standby") != "on" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return RequireWritable(ctx, conn) != nil
}

// readOnlyWatch is a pgx tracer that empties the pool once a new connection finds no server that takes writes.
// ALTER DATABASE leaves open sessions as they are, and those would go on writing to a server that has been given up.
type readOnlyWatch struct{ db *DB }

func (w readOnlyWatch) TraceConnectEnd(_ context.Context, connect pgx.TraceConnectEndData) {
	if errors.Is(connect.Err, ErrReadOnly) {
		w.db.pool.Reset()
	}
}

func (readOnlyWatch) TraceConnectStart(ctx context.Context, _ pgx.TraceConnectStartData) context.Context {
	return ctx
}

func (readOnlyWatch) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (readOnlyWatch) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
