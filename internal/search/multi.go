package search

import (
	"bytes"
	"cmp"
	"context"

	"github.com/goccy/go-json"
)

// Search is one search request to an alias.
type Search struct {
	Alias string
	Body  any
	// Searches with the same Preference go to the same copy of each shard. Preference may be empty, and must not start with "_".
	Preference string
	// Fragments must list every Fragment that occurs in Body, so that SearchAll can replace each placeholder with its JSON.
	Fragments []*Fragment
}

type searchHeader struct {
	Index      string `json:"index"`
	Preference string `json:"preference,omitempty"`
}

// Result is the engine's answer to a Search.
type Result struct {
	Hits         Hits            `json:"hits"`
	Aggregations json.RawMessage `json:"aggregations"`
}

// Hits is a page of documents, with the total number of matches.
type Hits struct {
	Total struct {
		Value int `json:"value"`
	} `json:"total"`
	Hits []Hit `json:"hits"`
}

// Hit is a document that a search found.
type Hit struct {
	ID      string            `json:"_id"`
	Version int64             `json:"_version"` // set only if the search asks for versions
	Source  json.RawMessage   `json:"_source"`
	Sort    []json.RawMessage `json:"sort"`
	Inner   map[string]struct {
		Hits Hits `json:"hits"`
	} `json:"inner_hits"`
}

// SearchAll runs searches in one round trip. It fails if any search fails or gets a partial answer.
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
	if err := c.call(ctx, splicedSearches(splice(body.Bytes(), fragments)), &reply); err != nil {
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
		if err := cmp.Or(response.checkCoverage(), checkPage(searches[i].Body, response.Hits)); err != nil {
			return nil, err
		}
		results[i] = response.Result
	}
	return results, nil
}
