package sql

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Access says which kind of database server a process needs.
type Access int

const (
	// Write requires a connection that can write. Any other connection fails with ErrReadOnly.
	Write Access = iota
	// ReadPrimary accepts a read-only role, but requires the primary, since a standby cannot read unlogged tables.
	ReadPrimary
	// ReadAny accepts a standby too.
	ReadAny
)

// chooseServer makes the pool reject a server that does not allow this kind of Access. pgx then tries the next host.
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

// preferWritable tests whether the primary is up and, if so, sends the new connection there. pgx has no option for this.
func preferWritable(ctx context.Context, config *pgx.ConnConfig) error {
	trial := config.Config.Copy()
	trial.ValidateConnect = RequireWritable
	if conn, err := pgconn.ConnectConfig(ctx, trial); err == nil {
		config.ValidateConnect = RequireWritable
		_ = conn.Close(ctx) // the trial has succeeded, even if closing fails
	}
	return nil
}

// hasSeveralHosts reports whether the URL lists several servers. It ignores pgx's fallback to the same host without TLS.
func hasSeveralHosts(config *pgconn.Config) bool {
	return slices.ContainsFunc(config.Fallbacks, func(f *pgconn.FallbackConfig) bool { return f.Host != config.Host || f.Port != config.Port })
}

// ErrReadOnly means that the database URL leads to a read-only server, as after a failover. That server has its own advisory
// locks, so an instance that used it could become a second leader.
var ErrReadOnly = errors.New("the database is read-only: TIDELTA_DATABASE_URL must lead to the primary, with default_transaction_read_only off")

// RequireWritable returns ErrReadOnly if the session cannot write.
func RequireWritable(ctx context.Context, conn *pgconn.PgConn) error {
	results, err := conn.Exec(ctx, query("session/read_only").Text).ReadAll()
	if err == nil && firstNumber(results[0]) != 0 {
		return ErrReadOnly
	}
	return err
}

// turnedReadOnly reports whether an open session has become read-only. It first checks the server's status parameters, which
// costs no round trip. If they say read-only, it confirms that with a query, because a pooler may report old values.
func turnedReadOnly(ctx context.Context, conn *pgconn.PgConn) bool {
	if conn.ParameterStatus("default_transaction_read_only") != "on" && conn.ParameterStatus("in_hot_standby") != "on" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return RequireWritable(ctx, conn) != nil
}

// readOnlyWatch is a pgx tracer that closes all pooled connections when a new connection finds no writable server. Making a
// database read-only does not affect open sessions, so after a failover they could keep writing to the old primary.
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
