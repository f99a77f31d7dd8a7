package search

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"
)

// Bulk is the body of one bulk request.
type Bulk struct {
	// Refresh makes the documents searchable before Send returns. Unlike Client.Refresh, it does not
	// queue for the engine's few refresh threads.
	Refresh bool

	body   []byte
	starts []int // where each operation begins in body
}

// Add appends a write of a whole document, or a delete if document is nil. The engine ignores it
// if it has already seen a version as high.
func (b *Bulk) Add(index, id string, version int64, document []byte) {
	b.starts = append(b.starts, len(b.body))
	if document == nil {
		b.body = append(b.body, `{"delete":{"_index":"`...)
	} else {
		b.body = append(b.body, `{"index":{"_index":"`...)
	}
	b.body = append(b.body, index...)
	b.body = append(b.body, writeSuffix+`","_id":`...)
	quoted, _ := json.Marshal(id) // a string always encodes
	b.body = append(b.body, quoted...)
	b.body = append(b.body, `,"version_type":"external","version":`...)
	b.body = strconv.AppendInt(b.body, version, 10)
	b.body = append(b.body, "}}\n"...)
	if document != nil {
		b.body = append(append(b.body, document...), '\n')
	}
}

// Reserve makes room at once for documents of some size in all, and for the lines between them.
func (b *Bulk) Reserve(documentBytes int) {
	if cap(b.body) < documentBytes {
		b.body = slices.Grow(b.body, documentBytes+documentBytes/8-len(b.body))
	}
}

// Size is the body's length in bytes.
func (b *Bulk) Size() int { return len(b.body) }

// Reset empties b and keeps its memory.
func (b *Bulk) Reset() { b.body, b.starts = b.body[:0], b.starts[:0] }

// Refusal is an operation that the engine will never take as it is.
type Refusal struct {
	Position int // among the operations of the Bulk
	Err      error
}

// Send returns the operations that were refused. It fails for an index that is gone, and never creates one.
// After an error, any operation may or may not have been applied, and b must not be used again:
// the transport may still be reading it.
func (c *Client) Send(ctx context.Context, b *Bulk) ([]Refusal, error) {
	if len(b.starts) == 0 {
		return nil, nil
	}
	refusals, err := c.send(ctx, b, 0, len(b.starts))
	if err != nil {
		return nil, err
	}
	mended := map[string]bool{}
	for _, refusal := range refusals {
		failure := aliasFailure(refusal)
		if failure == nil || mended[b.indexOf(refusal.Position)] {
			continue
		}
		if err := c.addWriteAlias(ctx, b.indexOf(refusal.Position), failure); err != nil {
			return nil, err
		}
		mended[b.indexOf(refusal.Position)] = true
	}
	if len(mended) == 0 {
		return refusals, nil
	}
	// The operations that were applied the first time now meet their own version, and count as done.
	refusals, err = c.send(ctx, b, 0, len(b.starts))
	for _, refusal := range refusals {
		if aliasFailure(refusal) != nil { // no document is at fault
			return nil, &Error{Reason: "the index " + b.indexOf(refusal.Position) + " has been deleted or replaced"}
		}
	}
	return refusals, err
}

func (c *Client) send(ctx context.Context, b *Bulk, from, to int) ([]Refusal, error) {
	end := len(b.body)
	if to < len(b.starts) {
		end = b.starts[to]
	}
	type outcome struct {
		Status int    `json:"status"`
		Error  *cause `json:"error"`
	}
	var reply struct {
		Items []struct {
			Index  outcome `json:"index"`
			Delete outcome `json:"delete"`
		} `json:"items"`
	}
	err := c.do(ctx, esapi.BulkRequest{
		Body:       bytes.NewReader(b.body[b.starts[from]:end]),
		Refresh:    strconv.FormatBool(b.Refresh),
		FilterPath: []string{"items.*.status", "items.*.error"},
	}, &reply)
	switch {
	case hasStatus(err, http.StatusRequestEntityTooLarge):
		b.body = bytes.Clone(b.body) // the refused request may still be read from the old memory
		if to-from == 1 {
			return []Refusal{{from, fmt.Errorf("a document of %d bytes is too large: %w", end-b.starts[from], err)}}, nil
		}
		return c.sendHalves(ctx, b, from, to)
	case err != nil:
		return nil, err
	case len(reply.Items) != to-from:
		return nil, &Error{Reason: fmt.Sprintf("the search engine's reply to a bulk request has %d items for %d operations", len(reply.Items), to-from)}
	}

	var refusals []Refusal
	for i, item := range reply.Items {
		result := item.Index
		if result.Status == 0 {
			result = item.Delete
		}
		// A conflict means that a later snapshot got there first. A delete that finds no document has no error.
		if result.Error == nil || result.Status == http.StatusConflict {
			continue
		}
		failure := result.Error.asError(result.Status)
		if !IsBadRequest(failure) && !lacksWriteAlias(failure) {
			return nil, failure
		}
		refusals = append(refusals, Refusal{from + i, failure})
	}
	return refusals, nil
}

func (c *Client) sendHalves(ctx context.Context, b *Bulk, from, to int) ([]Refusal, error) {
	middle := (from + to) / 2
	first, err := c.send(ctx, b, from, middle)
	if err != nil {
		return nil, err
	}
	second, err := c.send(ctx, b, middle, to)
	return append(first, second...), err
}

// Refresh makes what was written to the indexes searchable. An index that is gone is skipped.
func (c *Client) Refresh(ctx context.Context, indexes ...string) error {
	for group := range fewAtATime(indexes) {
		var reply struct {
			Shards shardCounts `json:"_shards"`
		}
		if err := c.do(ctx, esapi.IndicesRefreshRequest{Index: group, IgnoreUnavailable: new(true)}, &reply); err != nil {
			return err
		}
		if reply.Shards.Failed > 0 {
			return partial("%d copies of shards could not be refreshed", reply.Shards.Failed)
		}
		// A copy that is not counted is either a replica with no node, which does no harm, or a shard with no live
		// copy at all. Only a search tells them apart.
		if reply.Shards.Successful < reply.Shards.Total {
			probe := esapi.SearchRequest{Index: group, IgnoreUnavailable: new(true), Size: new(0), TrackTotalHits: false}
			if err := c.do(ctx, probe, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
