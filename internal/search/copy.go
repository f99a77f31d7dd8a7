package search

import (
	"bytes"
	"context"
	"net/http"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"
)

// Copy writes a document of one index to another, if it is there and the other's mapping takes it.
// It keeps its version, so any later write or delete wins.
func (c *Client) Copy(ctx context.Context, from, to, id string) error {
	var reply struct {
		Docs []struct {
			Source  json.RawMessage `json:"_source"`
			Version int64           `json:"_version"`
			Error   *cause          `json:"error"`
		} `json:"docs"`
	}
	if err := c.do(ctx, esapi.MgetRequest{Index: from, Body: jsonBody(map[string][]string{"ids": {id}})}, &reply); err != nil {
		return err
	}
	var copied Bulk
	for _, doc := range reply.Docs {
		if doc.Error != nil && doc.Error.Type != "index_not_found_exception" {
			return doc.Error.asError(http.StatusServiceUnavailable)
		}
		if doc.Source != nil {
			// One that was written by hand may span lines. JSON allows a line break only where it allows a space.
			copied.Add(to, id, doc.Version, bytes.ReplaceAll(doc.Source, []byte("\n"), []byte(" ")))
		}
	}
	_, err := c.Send(ctx, &copied)
	return err
}
