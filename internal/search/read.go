package search

import (
	"context"
	"net/http"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"
)

// Stored is a document as the engine has it.
type Stored struct {
	Source json.RawMessage `json:"_source"` // nil if there is no such document
}

// Get reads documents by _id, in the order asked for, whether or not they are searchable yet. If fields
// are given, each source has only those.
func (c *Client) Get(ctx context.Context, index string, ids []string, fields ...string) ([]Stored, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var reply struct {
		Docs []struct {
			Stored
			Error *cause `json:"error"`
		} `json:"docs"`
	}
	if err := c.do(ctx, esapi.MgetRequest{Index: index, SourceIncludes: fields, Body: jsonBody(map[string][]string{"ids": ids})}, &reply); err != nil {
		return nil, err
	}
	if len(reply.Docs) != len(ids) {
		return nil, &Error{Reason: "the search engine's reply to _mget leaves documents out"}
	}
	stored := make([]Stored, len(ids))
	for i, doc := range reply.Docs {
		if doc.Error != nil {
			return nil, doc.Error.asError(http.StatusServiceUnavailable)
		}
		stored[i] = doc.Stored
	}
	return stored, nil
}

// ScanIDs calls visit with each page of the _ids in an index. It scrolls, because the two engines
// name their point-in-time APIs differently.
func (c *Client) ScanIDs(ctx context.Context, index string, visit func(ids []string) error) error {
	const keepAlive, pageSize = 10 * time.Minute, 2000
	var scrollID string
	defer func() { // an uncleared scroll only lingers until keepAlive
		if scrollID != "" {
			_ = c.do(ctx, esapi.ClearScrollRequest{Body: jsonBody(map[string]string{"scroll_id": scrollID})}, nil)
		}
	}()
	var request esapi.Request = esapi.SearchRequest{
		Index: []string{index}, Scroll: keepAlive, AllowPartialSearchResults: new(false),
		Body: jsonBody(map[string]any{"size": pageSize, "_source": false, "sort": "_doc"}),
	}
	for seen := 0; ; {
		var page struct {
			ScrollID string `json:"_scroll_id"`
			Hits     Hits   `json:"hits"`
		}
		if err := c.do(ctx, request, &page); err != nil {
			return err
		}
		scrollID = page.ScrollID
		if err := checkPage(object{"from": seen, "size": pageSize}, page.Hits); err != nil || len(page.Hits.Hits) == 0 {
			return err
		}
		seen += len(page.Hits.Hits)
		ids := make([]string, len(page.Hits.Hits))
		for i, hit := range page.Hits.Hits {
			ids[i] = hit.ID
		}
		if err := visit(ids); err != nil {
			return err
		}
		request = esapi.ScrollRequest{Scroll: keepAlive, Body: jsonBody(map[string]string{"scroll_id": scrollID})}
	}
}

// Count returns the number of searchable documents in an index. It searches, because the reply to _count does not say
// whether the cluster's time limit has cut it short.
func (c *Client) Count(ctx context.Context, index string) (int64, error) {
	var reply Result
	err := c.do(ctx, esapi.SearchRequest{Index: []string{index}, Size: new(0), TrackTotalHits: true}, &reply)
	return int64(reply.Hits.Total.Value), err
}
