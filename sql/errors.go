package sql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tidelta/internal/retry"
)

var (
	// ErrNotFound means that the row asked for is not there.
	ErrNotFound = errors.New("not found")
	// ErrNotInstalled means that `tidelta run` has not yet made or migrated its schema.
	ErrNotInstalled = errors.New("the tidelta schema is missing or out of date: start `tidelta run`")
	// ErrTooLarge means that a read has exceeded its memory limit.
	ErrTooLarge = errors.New("too much data")
)

// These are SQLSTATE codes, as Code returns them.
const (
	LockNotAvailable = "55P03"
	DivisionByZero   = "22012"
	queryCanceled    = "57014"
)

// Error is a failed call to the database.
type Error struct {
	Query string
	Err   error
}

func (e *Error) Error() string {
	connect, connecting := errors.AsType[*pgconn.ConnectError](e.Err)
	// If the URL has several hosts, "read-only" normally comes from a standby, and the real cause is the primary's error.
	// In that case, go on to show every host's error.
	if errors.Is(e.Err, ErrReadOnly) && (!connecting || !hasSeveralHosts(connect.Config)) {
		return ErrReadOnly.Error()
	}
	if connecting {
		// pgx's message has a line for each address that it tried.
		return "cannot reach the database, check TIDELTA_DATABASE_URL: " + strings.Join(strings.Fields(connect.Error()), " ")
	}
	return fmt.Sprintf("database query %s: %v", e.Query, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Server names the server that failed, for error messages.
func (e *Error) Server() string { return "the database" }

// Describe wraps err in an Error that names the query, unless err is nil, is a cancellation, or already names a server.
func Describe(query string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || retry.ServerOf(err) != "" {
		return err
	}
	return &Error{Query: query, Err: err}
}

// IsDataError reports whether the data caused the error, as with an invalid or oversized value. A retry would fail too.
func IsDataError(err error) bool {
	const dataException, programLimitExceeded = "22", "54"
	const cardinalityViolation = "21000"
	code := Code(err)
	return strings.HasPrefix(code, dataException) || strings.HasPrefix(code, programLimitExceeded) || code == cardinalityViolation ||
		errors.As(err, new(pgx.ScanArgError)) || errors.Is(err, ErrTooLarge)
}

// IsTimeout reports whether the server gave up on a query that ran too long.
func IsTimeout(err error) bool { return Code(err) == queryCanceled }

// IsQueryError reports whether the query itself was rejected, usually because a table, a column or a privilege is missing.
func IsQueryError(err error) bool {
	const syntaxOrAccessRule = "42"
	return strings.HasPrefix(Code(err), syntaxOrAccessRule)
}

// Code returns the SQLSTATE of an error that the server sent, and otherwise "".
func Code(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}
