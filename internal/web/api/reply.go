package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/goccy/go-json"

	"tidelta/internal/retry"
	"tidelta/internal/web/pushed"
	"tidelta/sql"
)

// Endpoint is a handler that returns a value to send as JSON, or an error.
type Endpoint func(*http.Request) (any, error)

func (e Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if value, err := e(r); err != nil {
		writeError(w, err)
	} else {
		writeJSON(w, http.StatusOK, value)
	}
}

type statusError struct {
	status int
	error
}

func (e statusError) Unwrap() error { return e.error }

// Errorf returns an error that makes an Endpoint respond with the given HTTP status.
func Errorf(status int, format string, args ...any) error {
	return statusError{status, fmt.Errorf(format, args...)}
}

func writeError(w http.ResponseWriter, err error) {
	if errors.As(err, new(*http.MaxBytesError)) {
		err = errTooLarge
	}
	status := statusOf(err)
	if status == http.StatusInternalServerError {
		slog.Error("a request failed", "error", err)
	}
	writeJSON(w, status, map[string]string{"error": err.Error()})
}

func statusOf(err error) int {
	var chosen statusError
	var refused *pushed.Error
	switch {
	case errors.As(err, &chosen):
		return chosen.status
	case errors.As(err, &refused):
		return refused.Status
	case errors.Is(err, sql.ErrNotFound):
		return http.StatusNotFound
	case sql.IsDataError(err):
		return http.StatusBadRequest
	case errors.Is(err, sql.ErrNotInstalled), retry.ServerOf(err) != "",
		errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	body, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // fails only if the client has gone
}
