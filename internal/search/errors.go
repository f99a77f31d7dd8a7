package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/goccy/go-json"
)

// Error is a failed call to the engine.
type Error struct {
	Status int    // 0 if there was no usable response
	Type   string // the engine's name for the error
	Reason string
}

func (e *Error) Error() string {
	switch e.Status {
	case 0:
		return e.Reason
	case http.StatusUnauthorized:
		return "the search engine refuses our credentials: " + e.Reason
	}
	return fmt.Sprintf("the search engine answered %d %s: %s", e.Status, cmp.Or(e.Type, http.StatusText(e.Status)), e.Reason)
}

// Server names the server at fault.
func (e *Error) Server() string { return "the search engine" }

func errorIn(err error) Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return *failure
	}
	return Error{}
}

// IsBadRequest reports whether the request itself is at fault, so that a retry cannot help.
func IsBadRequest(err error) bool {
	e := errorIn(err)
	// These two types also have status 400, but the cluster's state causes them, so a retry can help.
	return e.Status == http.StatusBadRequest && e.Type != "index_closed_exception" && e.Type != "validation_exception"
}

// IsMissing reports whether a request named an index or alias that does not exist.
func IsMissing(err error) bool { return errorIn(err).Status == http.StatusNotFound }

// HasTooManyClauses reports whether a query exceeded the engine's limit on clauses.
func HasTooManyClauses(err error) bool {
	return strings.Contains(errorIn(err).Reason, "maxClauseCount")
}

type cause struct {
	Type      string
	Reason    string
	CausedBy  *cause  `json:"caused_by"`
	RootCause []cause `json:"root_cause"`
}

func (c *cause) asError(status int) *Error {
	reason := c.Reason
	for deeper := c.CausedBy; deeper != nil; deeper = deeper.CausedBy {
		reason += ": " + cmp.Or(deeper.Reason, deeper.Type)
	}
	// A failed search says only "all shards failed". Its root cause has the real reason.
	if len(c.RootCause) > 0 && !strings.Contains(reason, c.RootCause[0].Reason) {
		reason += ": " + c.RootCause[0].Reason
	}
	return &Error{Status: status, Type: c.Type, Reason: reason}
}

func unanswered(ctx context.Context, err error) error {
	var explained *Error
	switch {
	case errors.Is(ctx.Err(), context.Canceled): // tidelta cancelled the call, so no server is at fault
		return fmt.Errorf("a call to the search engine was given up: %w", ctx.Err())
	case errors.As(err, &explained):
		return explained
	case ctx.Err() != nil:
		return &Error{Reason: "the search engine does not answer in time"}
	}
	return &Error{Reason: "cannot reach the search engine, check TIDELTA_SEARCH_URL: " + err.Error()}
}

func (c *Client) responseError(status int, body []byte) error {
	var reply struct{ Error *cause }
	if json.Unmarshal(body, &reply) == nil && reply.Error != nil && reply.Error.Type != "" {
		return reply.Error.asError(status)
	}
	// The body is not in the engine's error format, so it comes from a proxy or a managed service.
	// It may quote our credentials, so they are hidden below.
	var own struct{ Error, Message string }
	if json.Unmarshal(body, &own) == nil && own.Error+own.Message != "" {
		body = []byte(own.Error + " " + own.Message)
	}
	const quoted = 300 // characters of the response to keep: enough for a reason, but not a whole HTML page
	text := strings.Join(strings.Fields(c.hideSecrets.Replace(string(body))), " ")
	if text == "" {
		return &Error{Status: status, Reason: "no reason is given"}
	}
	return &Error{Status: status, Reason: strings.Map(printable, fmt.Sprintf("%.*s", quoted, text))}
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return -1
}
