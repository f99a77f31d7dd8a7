package search

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/goccy/go-json"

	"tidelta/transforms"
)

// These are the fields of a product index that the brake searches. One entry may have several documents there.
const (
	entryField      = "id.catentry"
	shownField      = "displayable"
	partNumberField = "identifier.sku.raw"
)

var isShown = object{"term": object{shownField: true}}

// CountShownEntries returns the number of entries that have a displayable document, to within about a percent.
func (c *Client) CountShownEntries(ctx context.Context, index string) (int64, error) {
	var reply struct {
		coverage
		Aggregations struct{ Entries struct{ Value int64 } }
	}
	body := object{"size": 0, "query": isShown, "aggs": object{"entries": object{"cardinality": object{"field": entryField}}}}
	err := c.search(ctx, searchRequest(index, body), &reply)
	return reply.Aggregations.Entries.Value, err
}

// SampleShownEntries draws up to size entries at random, and returns the given fields of one displayable document for each.
func (c *Client) SampleShownEntries(ctx context.Context, index string, size int, fields []string) (map[int64]json.RawMessage, error) {
	// The random score is derived from the entry's id, so having many documents does not raise an entry's chance of being drawn.
	random := object{"query": isShown, "random_score": object{"seed": 1, "field": entryField}, "boost_mode": "replace"}
	return c.oneForEachEntry(ctx, index, object{"size": size, "_source": fields, "query": object{"function_score": random}})
}

// Entries returns the given fields of one document for each id that is found. It prefers a displayable document.
func (c *Client) Entries(ctx context.Context, index string, ids []int64, fields []string) (map[int64]json.RawMessage, error) {
	query := object{"terms": object{entryField: transforms.FormatIDs(ids)}}
	return c.oneForEachEntry(ctx, index, object{"size": len(ids), "_source": fields, "query": query, "sort": object{shownField: "desc"}})
}

// EntriesNamed returns the ids of the entries with the given part numbers.
func (c *Client) EntriesNamed(ctx context.Context, index string, partNumbers []string) ([]int64, error) {
	const idsOfOnePartNumber = 4 // entries can share a part number while the shop reloads its catalog, or if their owners differ
	query := object{"terms": object{partNumberField: partNumbers}}
	found, err := c.oneForEachEntry(ctx, index, object{"size": idsOfOnePartNumber * len(partNumbers), "_source": false, "query": query})
	return slices.Collect(maps.Keys(found)), err
}

func (c *Client) oneForEachEntry(ctx context.Context, index string, body object) (map[int64]json.RawMessage, error) {
	var reply struct {
		coverage
		Hits struct {
			Hits []struct {
				Source json.RawMessage `json:"_source"`
				Fields map[string][]string
			}
		}
	}
	body["collapse"], body["track_total_hits"] = object{"field": entryField}, false
	err := c.search(ctx, searchRequest(index, body), &reply)
	documents := map[int64]json.RawMessage{}
	for _, hit := range reply.Hits.Hits {
		for _, text := range hit.Fields[entryField] {
			if id, err := strconv.ParseInt(text, 10, 64); err == nil { // skips a non-numeric id, as in a hand-written document
				documents[id] = hit.Source
			}
		}
	}
	return documents, err
}
