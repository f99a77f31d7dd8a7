package search

import (
	"context"
	"fmt"
	"net/http"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// coverage is the part of a search's response that says how many shards answered. The engine returns 200 even if it reached
// only some of the shards.
type coverage struct {
	TimedOut bool        `json:"timed_out"`
	Shards   shardCounts `json:"_shards"`
}

// shardCounts counts shards in the reply to a search, and copies of shards in the reply to a refresh.
// Successful includes the shards that a search could skip.
type shardCounts struct {
	Total      int
	Successful int
	Failed     int
}

// checkCoverage fails unless every shard answered in full. OpenSearch does not count a shard with no live copy as failed,
// so the number of successful shards is checked too.
func (c coverage) checkCoverage() error {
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

// search is call for a search or a scroll. reply must embed coverage, so no caller can take a partial answer for a whole.
func (c *Client) search(ctx context.Context, request esapi.Request, reply interface{ checkCoverage() error }) error {
	if err := c.call(ctx, request, reply); err != nil {
		return err
	}
	return reply.checkCoverage()
}

// checkPage fails if a page has fewer hits than its total implies. The engine first finds hits and then fetches them. If a
// shard is lost in between, OpenSearch leaves its hits out and still counts the shard as successful.
func checkPage(body any, page Hits) error {
	asked, _ := body.(object)
	if asked["collapse"] != nil { // the total counts documents, but a collapsed page has groups
		return nil
	}
	from, _ := asked["from"].(int)
	size, _ := asked["size"].(int)
	if due := min(size, page.Total.Value-from); len(page.Hits) < due {
		return partial("a page has %d of its %d hits, as a shard was lost during the search", len(page.Hits), due)
	}
	return nil
}
