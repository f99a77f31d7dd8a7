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
	Status int    // 0 when there was no reply that we can use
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

// IsBadRequest reports whether the engine found fault with the request itself, so that sending it
// again cannot help.
func IsBadRequest(err error) bool {
	var failure *Error
	if !errors.As(err, &failure) || failure.Status != http.StatusBadRequest {
		return false
	}
	// These are 400s too, but they describe the cluster.
	return failure.Type != "index_closed_exception" && failure.Type != "validation_exception"
}

func hasStatus(err error, status int) bool {
	var failure *Error
	return errors.As(err, &failure) && failure.Status == status
}

// cause is how the engine describes an error.
type cause struct {
	Type      string  `json:"type"`
	Reason    string  `json:"reason"`
	CausedBy  *cause  `json:"caused_by"`
	RootCause []cause `json:"root_cause"`
}

func (c *cause) asError(status int) *Error {
	reason := c.Reason
	for deeper := c.CausedBy; deeper != nil; deeper = deeper.CausedBy {
		reason += ": " + cmp.Or(deeper.Reason, deeper.Type)
	}
	// A failed search says "all shards failed", and gives the reason only here.
	if len(c.RootCause) > 0 && !strings.Contains(reason, c.RootCause[0].Reason) {
		reason += ": " + c.RootCause[0].Reason
	}
	return &Error{Status: status, Type: c.Type, Reason: reason}
}

// unanswered explains a call that got no whole reply.
func unanswered(ctx context.Context, err error) error {
	var explained *Error
	switch {
	case errors.Is(ctx.Err(), context.Canceled): // our own doing, so no server is at fault
		return fmt.Errorf("a call to the search engine was given up: %w", ctx.Err())
	case errors.As(err, &explained):
		return explained
	case ctx.Err() != nil:
		return &Error{Reason: "the search engine does not answer in time"}
	}
	return &Error{Reason: "cannot reach the search engine, check TIDELTA_SEARCH_URL: " + err.Error()}
}

// refusal reads a reply whose status is an error.
func (c *Client) refusal(status int, body []byte) error {
	var reply struct {
		Error *cause `json:"error"`
	}
	if json.Unmarshal(body, &reply) == nil && reply.Error != nil && reply.Error.Type != "" {
		return reply.Error.asError(status)
	}
	// A proxy or a managed service answers in its own way, and may quote our request.
	var own struct{ Error, Message string }
	if json.Unmarshal(body, &own) == nil && own.Error+own.Message != "" {
		body = []byte(own.Error + " " + own.Message)
	}
	const quoted = 300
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
