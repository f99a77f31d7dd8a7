package sql

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/retry"
)

var errTransactionPooler = retry.Fatal(errors.New("TIDELTA_DATABASE_URL leads to a pooler in transaction mode, " +
	"and tidelta keeps advisory locks and settings in its sessions: connect directly, or set PgBouncer's pool_mode to session"))

// requireOwnSession fails if a pooler such as PgBouncer shares the connection's server session with other clients.
func requireOwnSession(ctx context.Context, conn *pgx.Conn) error {
	ours, err := backend(ctx, conn)
	if err != nil || ours == conn.PgConn().PID() { // the two process ids match only on a direct connection; a pooler invents its own
		return err
	}
	other, err := pgx.ConnectConfig(ctx, conn.Config())
	if err != nil {
		return err
	}
	defer other.Close(ctx)
	// A pooler in transaction mode may give our session to the other connection, or move us to a new session.
	// To detect either, ask the two connections in turn for their process ids.
	const trials = 3 // in a single trial, each connection might keep its session by chance
	for range trials {
		theirs, err := backend(ctx, other)
		if err != nil {
			return err
		}
		again, err := backend(ctx, conn)
		if err != nil {
			return err
		}
		if theirs == ours || again != ours {
			return errTransactionPooler
		}
	}
	return nil
}

// backend returns the id of a connection's PostgreSQL process. It uses no prepared statement, because a pooler could pass
// the session to another client with that statement still in it.
func backend(ctx context.Context, conn *pgx.Conn) (uint32, error) {
	results, err := conn.PgConn().Exec(ctx, query("session/backend").Text).ReadAll()
	if err != nil {
		return 0, err
	}
	return uint32(firstNumber(results[0])), nil
}
