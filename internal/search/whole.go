package search

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"
)

// coverage is what the reply to a search says of how much of its indexes it covers. The engine answers 200 with
// whatever the shards that it could reach have found.
type coverage struct {
	TimedOut bool        `json:"timed_out"`
	Shards   shardCounts `json:"_shards"`
}

// shardCounts counts shards in the reply to a search, and copies of shards in the reply to a refresh.
// Successful includes the shards that a search could skip.
type shardCounts struct {
	Total      int `json:"total"`
	Successful int `json:"successful"`
	Failed     int `json:"failed"`
}

// err fails unless every shard gave its whole answer. OpenSearch does not count a shard that has no live copy as failed,
// so only the number that succeeded shows it.
func (c coverage) err() error {
	if c.TimedOut {
		return &Error{Status: http.StatusGatewayTimeout, Type: "timeout", Reason: "a search was cut short"}
	}
	if missing := max(c.Shards.Failed, c.Shards.Total-c.Shards.Successful); missing > 0 {
		return partial("%d of %d shards failed or have no live copy", missing, c.Shards.Total)
	}
	return nil
}

func partial(format string, args ...any) error {
	return &Error{Status: http.StatusServiceUnavailable, Type: "shard_failure", Reason: fmt.Sprintf(format, args...)}
}

// checkCoverage fails if a request was a search, and its reply is for part of an index. Every call passes through it.
func checkCoverage(request esapi.Request, reply []byte) error {
	switch request.(type) {
	case esapi.SearchRequest, esapi.ScrollRequest, esapi.CountRequest:
		var covered coverage
		return cmp.Or(decodeReply(reply, &covered), covered.err())
	}
	return nil
}

func decodeReply(body []byte, into any) error {
	if err := json.Unmarshal(body, into); err != nil {
		return &Error{Reason: "the reply is not a search engine's, check TIDELTA_SEARCH_URL: " + err.Error()}
	}
	return nil
}

// checkPage fails if a page has fewer hits than its own total calls for. The engine finds hits and then fetches them.
// If a shard goes away between the two, OpenSearch leaves its hits out and still counts it as successful.
func checkPage(body any, page Hits) error {
	asked, _ := body.(map[string]any)
	if asked["collapse"] != nil { // the total counts documents, and the page has groups of them
		return nil
	}
	from, _ := asked["from"].(int)
	size, _ := asked["size"].(int)
	if due := min(size, page.Total.Value-from); len(page.Hits) < due {
		return partial("a page has %d of its %d hits, as a shard was lost during the search", len(page.Hits), due)
	}
	return nil
}
