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
	Source  json.RawMessage `json:"_source"` // nil if there is no such document
	Version int64           `json:"_version"`
}

// Get returns the documents with the given _ids, in order, even before a refresh. If fields are given, it reads only those.
func (c *Client) Get(ctx context.Context, index string, ids []string, fields ...string) ([]Stored, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var reply struct {
		Docs []struct {
			Stored
			Error *cause
		}
	}
	if err := c.call(ctx, esapi.MgetRequest{Index: index, SourceIncludes: fields, Body: jsonBody(object{"ids": ids})}, &reply); err != nil {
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

const (
	// scrollKeepAlive is long because background healing sleeps between the pages of a scroll.
	scrollKeepAlive = 10 * time.Minute
	// scrollPage is how many _ids a page has. An _id is small, so large pages save requests at little cost.
	scrollPage = 2000
)

// ScanIDs calls visit with each page of an index's _ids. It scrolls, because the engines' point-in-time APIs differ.
func (c *Client) ScanIDs(ctx context.Context, index string, visit func(ids []string) error) error {
	var scrollID string
	defer func() { // if clearing fails, the scroll expires by itself
		if scrollID != "" {
			_ = c.call(ctx, esapi.ClearScrollRequest{Body: jsonBody(object{"scroll_id": scrollID})}, nil)
		}
	}()
	first := searchRequest(index, object{"size": scrollPage, "_source": false, "sort": "_doc"})
	first.Scroll = scrollKeepAlive
	var request esapi.Request = first
	for seen := 0; ; {
		var page struct {
			coverage
			ScrollID string `json:"_scroll_id"`
			Hits     Hits
		}
		if err := c.search(ctx, request, &page); err != nil {
			return err
		}
		scrollID = page.ScrollID
		if err := checkPage(object{"from": seen, "size": scrollPage}, page.Hits); err != nil || len(page.Hits.Hits) == 0 {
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
		request = esapi.ScrollRequest{Scroll: scrollKeepAlive, Body: jsonBody(object{"scroll_id": scrollID})}
	}
}

// Count counts an index's searchable documents. It uses _search, because _count does not report a timeout.
func (c *Client) Count(ctx context.Context, index string) (int64, error) {
	var reply struct {
		Result
		coverage
	}
	err := c.search(ctx, esapi.SearchRequest{Index: []string{index}, Size: new(0), TrackTotalHits: true}, &reply)
	return int64(reply.Hits.Total.Value), err
}
