package sql

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/retry"
)

var errTransactionPooler = retry.Fatal(errors.New("TIDELTA_DATABASE_URL leads to a pooler in transaction mode, " +
	"and tidelta keeps advisory locks and settings in its sessions: connect directly, or set PgBouncer's pool_mode to session"))

// requireOwnSession refuses a connection that shares its server session with others.
func requireOwnSession(ctx context.Context, conn *pgx.Conn) error {
	ours, err := backend(ctx, conn)
	if err != nil || ours == conn.PgConn().PID() { // only a real server reports its own process id on connecting
		return err
	}
	other, err := pgx.ConnectConfig(ctx, conn.Config())
	if err != nil {
		return err
	}
	defer other.Close(ctx)
	// A pooler in transaction mode soon moves a session from one client to the other.
	const trials = 3 // one trial could get the same sessions by chance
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

// backend returns the server process behind a connection. It prepares no statement, which would
// stay behind in a shared session.
func backend(ctx context.Context, conn *pgx.Conn) (uint32, error) {
	results, err := conn.PgConn().Exec(ctx, query("session/backend").Text).ReadAll()
	if err != nil {
		return 0, err
	}
	return uint32(firstNumber(results[0])), nil
}
