package search

import (
	"context"
	"fmt"
	"net/http"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// The coverage struct says how many shards answered a request. The engine returns status 200 even if some shards did not.
type coverage struct {
	TimedOut bool `json:"timed_out"`
	// For a search, each shard counts once. For a refresh, its replicas count too. Skipped shards count as successful.
	Shards struct{ Total, Successful, Failed int } `json:"_shards"`
}

// checkCoverage fails unless every shard answered. OpenSearch counts a shard with no live copy as neither failed nor successful.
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

func searchRequest(index string, body object) esapi.SearchRequest {
	return esapi.SearchRequest{Index: []string{index}, AllowPartialSearchResults: new(false), Body: jsonBody(body)}
}

func (c *Client) search(ctx context.Context, request esapi.Request, reply interface{ checkCoverage() error }) error {
	if err := c.call(ctx, request, reply); err != nil {
		return err
	}
	return reply.checkCoverage()
}

// checkPage fails if a page of search results has fewer hits than the reported total implies. If a shard is lost
// between the query and fetch phases, OpenSearch omits the shard's hits but still counts the shard as successful.
func checkPage(body any, page Hits) error {
	asked, _ := body.(object)
	if asked["collapse"] != nil { // cannot be checked: the total counts documents, but each hit is a group
		return nil
	}
	from, _ := asked["from"].(int)
	size, _ := asked["size"].(int)
	if due := min(size, page.Total.Value-from); len(page.Hits) < due {
		return partial("a page has %d of its %d hits, as a shard was lost during the search", len(page.Hits), due)
	}
	return nil
}
