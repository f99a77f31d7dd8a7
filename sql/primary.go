package sql

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Access is what a process needs of its connections.
type Access int

const (
	// Write refuses a connection that cannot write, with ErrReadOnly.
	Write Access = iota
	// ReadPrimary accepts a read-only role, but no standby, which cannot read unlogged tables such as the history.
	ReadPrimary
	// ReadAny accepts a standby too.
	ReadAny
)

// chooseServer makes a pool reject a server that lacks the needed access. pgx then tries the next host or address.
func (a Access) chooseServer(pool *pgxpool.Config) {
	config := &pool.ConnConfig.Config
	chosenInURL := config.ValidateConnect != nil // the URL has target_session_attrs
	if a != Write && !chosenInURL && hasSeveralHosts(config) {
		pool.BeforeConnect = preferWritable
	}
	switch a {
	case Write:
		config.ValidateConnect = RequireWritable
	case ReadPrimary:
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
}

// preferWritable connects to the primary if it answers. pgx can only prefer a standby, hence the trial connection.
func preferWritable(ctx context.Context, config *pgx.ConnConfig) error {
	trial := config.Config.Copy()
	trial.ValidateConnect = RequireWritable
	if conn, err := pgconn.ConnectConfig(ctx, trial); err == nil {
		config.ValidateConnect = RequireWritable
		_ = conn.Close(ctx) // the trial has succeeded, even if closing fails
	}
	return nil
}

// hasSeveralHosts does not count pgx's fallback to the same host without TLS.
func hasSeveralHosts(config *pgconn.Config) bool {
	return slices.ContainsFunc(config.Fallbacks, func(f *pgconn.FallbackConfig) bool { return f.Host != config.Host || f.Port != config.Port })
}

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

// turnedReadOnly reports whether an open session has become read-only. The server's status parameters show that without
// a round trip. A query confirms it, since a pooler may report an old value.
func turnedReadOnly(ctx context.Context, conn *pgconn.PgConn) bool {
	if conn.ParameterStatus("default_transaction_read_only") != "on" && conn.ParameterStatus("in_hot_standby") != "on" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return RequireWritable(ctx, conn) != nil
}

// readOnlyWatch is a pgx tracer that empties the pool once a new connection finds no writable server. Making a database
// read-only does not affect open sessions, which would go on writing to it after a failover.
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
