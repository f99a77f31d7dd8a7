package search

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/goccy/go-json"
)

// Search is the body of a search, and the alias to ask.
type Search struct {
	Alias string
	Body  any
	// Preference, if set, sends all the searches that have the same one to the same copy of each shard.
	// It must not start with an underscore.
	Preference string
	// Fragments lists those that Body may hold.
	Fragments []*Fragment
}

// searchHeader is the line before each body in a request to _msearch.
type searchHeader struct {
	Index      string `json:"index"`
	Preference string `json:"preference,omitempty"`
}

// Result is the engine's whole answer to a Search.
type Result struct {
	Hits         Hits            `json:"hits"`
	Aggregations json.RawMessage `json:"aggregations"`
}

// Hits is a page of documents, and how many there are in all.
type Hits struct {
	Total struct {
		Value int `json:"value"`
	} `json:"total"`
	Hits []Hit `json:"hits"`
}

// Hit is a document that a search found.
type Hit struct {
	ID      string            `json:"_id"`
	Version int64             `json:"_version"` // if it was asked for
	Source  json.RawMessage   `json:"_source"`
	Sort    []json.RawMessage `json:"sort"`
	Inner   map[string]struct {
		Hits Hits `json:"hits"`
	} `json:"inner_hits"`
}

// SearchAll runs searches in one round trip. If any fails, or has only part of its answer, so does the call.
func (c *Client) SearchAll(ctx context.Context, searches []Search) ([]Result, error) {
	var body bytes.Buffer
	lines := json.NewEncoder(&body)
	var fragments []*Fragment
	for _, s := range searches {
		fragments = append(fragments, s.Fragments...)
		if err := cmp.Or(lines.Encode(searchHeader{s.Alias, s.Preference}), lines.Encode(s.Body)); err != nil {
			return nil, err
		}
	}
	if err := measure(ctx, body.Len()); err != nil {
		return nil, err
	}
	var reply struct {
		Responses []struct {
			Result
			coverage
			Status int    `json:"status"`
			Error  *cause `json:"error"`
		} `json:"responses"`
	}
	if err := c.do(ctx, splicedSearches(splice(body.Bytes(), fragments)), &reply); err != nil {
		return nil, err
	}
	if len(reply.Responses) != len(searches) {
		return nil, &Error{Reason: "a reply to _msearch leaves searches out"}
	}
	results := make([]Result, len(searches))
	for i, response := range reply.Responses {
		if response.Error != nil {
			return nil, response.Error.asError(response.Status)
		}
		if err := cmp.Or(response.err(), checkPage(searches[i].Body, response.Hits)); err != nil {
			return nil, err
		}
		results[i] = response.Result
	}
	return results, nil
}

// IsMissing reports whether the engine has no index or alias of a name that was asked for.
func IsMissing(err error) bool { return hasStatus(err, http.StatusNotFound) }

// HasTooManyClauses reports whether a query was past the engine's limit on its size.
func HasTooManyClauses(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(failure.Reason, "maxClauseCount")
}
