package search

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"

	"tidelta/internal/retry"
)

// Bulk is the body of one bulk request.
type Bulk struct {
	// Refresh makes the documents searchable before Send returns. Unlike Client.Refresh, it does not queue for a refresh thread.
	Refresh bool

	body   []byte
	starts []int // where each operation begins in body
}

// Add appends an operation that writes document, or deletes it if document is nil. The engine ignores the operation if
// the stored document already has this version or a higher one.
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

// Reserve grows the buffer to fit documentBytes of documents, plus an eighth for the bulk format's action lines.
func (b *Bulk) Reserve(documentBytes int) {
	if cap(b.body) < documentBytes {
		b.body = slices.Grow(b.body, documentBytes+documentBytes/8-len(b.body))
	}
}

// Size is the body's length in bytes.
func (b *Bulk) Size() int { return len(b.body) }

// Reset empties the request and keeps its buffer.
func (b *Bulk) Reset() { b.body, b.starts = b.body[:0], b.starts[:0] }

// Refusal is an operation that the engine rejects permanently.
type Refusal struct {
	Position int // the operation's position in the Bulk
	Err      error
}

// Send sends a bulk request, and returns the operations that the engine refused. It never creates an index. If Send fails, some
// operations may still have been applied. Do not reuse b in that case, since the HTTP transport may still be reading it.
func (c *Client) Send(ctx context.Context, b *Bulk) ([]Refusal, error) {
	if len(b.starts) == 0 {
		return nil, nil
	}
	refusals, err := c.sendAll(ctx, b)
	if err != nil {
		return nil, err
	}
	mended := map[string]bool{}
	for _, refusal := range refusals {
		if index := b.indexOf(refusal.Position); lacksWriteAlias(refusal.Err) && !mended[index] {
			if err := c.addWriteAlias(ctx, index, refusal.Err); err != nil {
				return nil, err
			}
			mended[index] = true
		}
	}
	if len(mended) == 0 {
		return refusals, nil
	}
	// Resend everything. Operations that were already applied get a version conflict, which counts as success.
	refusals, err = c.sendAll(ctx, b)
	for _, refusal := range refusals {
		if lacksWriteAlias(refusal.Err) {
			return nil, &Error{Reason: "the index " + b.indexOf(refusal.Position) + " has been deleted or replaced"}
		}
	}
	return refusals, err
}

// sendAll sends the request. Whenever the engine refuses a part as too large, sendAll sends each half of that part.
func (c *Client) sendAll(ctx context.Context, b *Bulk) (refusals []Refusal, err error) {
	var from int // position of the current part's first operation; parts are sent in order
	err = retry.InHalves(b.starts, func(starts []int) (split bool, err error) {
		to, end := from+len(starts), len(b.body)
		if to < len(b.starts) {
			end = b.starts[to]
		}
		refused, err := c.sendPart(ctx, b.body[starts[0]:end], b.Refresh, from, to)
		if errorIn(err).Status == http.StatusRequestEntityTooLarge {
			b.body = bytes.Clone(b.body) // the transport may still be reading the old buffer
			if len(starts) > 1 {
				return true, nil
			}
			refused = []Refusal{{from, fmt.Errorf("a document of %d bytes is too large: %w", end-starts[0], err)}}
			err = nil
		}
		refusals = append(refusals, refused...)
		from = to
		return false, err
	})
	return refusals, err
}

func (c *Client) sendPart(ctx context.Context, body []byte, refresh bool, from, to int) ([]Refusal, error) {
	type outcome struct {
		Status int
		Error  *cause
	}
	var reply struct {
		Items []struct{ Index, Delete outcome }
	}
	err := c.call(ctx, esapi.BulkRequest{
		Body:       bytes.NewReader(body),
		Refresh:    strconv.FormatBool(refresh),
		FilterPath: []string{"items.*.status", "items.*.error"},
	}, &reply)
	switch {
	case err != nil:
		return nil, err
	case len(reply.Items) != to-from:
		return nil, &Error{Reason: fmt.Sprintf("the search engine's reply to a bulk request has %d items for %d operations", len(reply.Items), to-from)}
	}

	var refusals []Refusal
	for i, item := range reply.Items {
		result := cmp.Or(item.Index, item.Delete)
		// A version conflict means that a batch with a higher ticket wrote first. A delete of a missing document has no error.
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

// namesPerRequest keeps a list of index names within the engine's 4 KB limit on a request line.
const namesPerRequest = 25

// Refresh makes what was written to the indexes searchable. An index that is gone is skipped.
func (c *Client) Refresh(ctx context.Context, indexes ...string) error {
	for group := range slices.Chunk(indexes, namesPerRequest) {
		var reply coverage
		if err := c.call(ctx, esapi.IndicesRefreshRequest{Index: group, IgnoreUnavailable: new(true)}, &reply); err != nil {
			return err
		}
		if reply.Shards.Failed > 0 {
			return partial("%d copies of shards could not be refreshed", reply.Shards.Failed)
		}
		// The refresh may have skipped an unassigned replica, which is harmless, or a shard with no working copy.
		// A search tells the two apart: it fails only in the second case.
		if reply.Shards.Successful < reply.Shards.Total {
			probe := esapi.SearchRequest{Index: group, IgnoreUnavailable: new(true), Size: new(0), TrackTotalHits: false}
			if err := c.search(ctx, probe, &coverage{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Copy copies a document, if it exists, to another index. The copy keeps the original's version, so any later write
// replaces it. It is not an error if the destination index refuses the document.
func (c *Client) Copy(ctx context.Context, from, to, id string) error {
	stored, err := c.Get(ctx, from, []string{id})
	if errorIn(err).Type == "index_not_found_exception" {
		return nil
	}
	if err != nil || stored[0].Source == nil {
		return err
	}
	var copied Bulk
	// A bulk request needs the document on one line, and a hand-written document may have line breaks.
	copied.Add(to, id, stored[0].Version, bytes.ReplaceAll(stored[0].Source, []byte("\n"), []byte(" ")))
	return second(c.Send(ctx, &copied))
}
