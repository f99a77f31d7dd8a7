// Package search talks to Elasticsearch and OpenSearch, using only what both document alike.
package search

import (
	"context"
	"strings"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

const (
	callTimeout = time.Minute
	pingTimeout = 5 * time.Second
)

// Client is safe for concurrent use.
type Client struct {
	transport   *failover
	hideSecrets *strings.Replacer
	fields      fieldCache
}

func newClient(nodes []node, hideSecrets *strings.Replacer) *Client {
	return &Client{transport: newFailover(nodes), hideSecrets: hideSecrets, fields: fieldCache{byUUID: map[string]*indexFields{}}}
}

// do sends a request and decodes a successful reply into reply, unless that is nil.
func (c *Client) do(ctx context.Context, request esapi.Request, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	response, err := request.Do(ctx, c.transport)
	if err != nil {
		return unanswered(ctx, err)
	}
	defer response.Body.Close()
	body, err := readBody(ctx, response)
	if err != nil {
		return err
	}
	if response.IsError() {
		return c.refusal(response.StatusCode, body)
	}
	if err := checkCoverage(request, body); err != nil || reply == nil {
		return err
	}
	return decodeReply(body, reply)
}

// Identity is what an engine says of itself.
type Identity struct {
	Version string // as "opensearch 3.5.0"
	Cluster string // the same on each of its nodes
}

// Identify asks the engine what it is.
func (c *Client) Identify(ctx context.Context) (Identity, error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	var reply struct {
		Cluster string `json:"cluster_uuid"`
		Version struct {
			Distribution string `json:"distribution"`
			Number       string `json:"number"`
		} `json:"version"`
	}
	reply.Version.Distribution = "elasticsearch" // which leaves the field out
	err := c.do(ctx, esapi.InfoRequest{}, &reply)
	return Identity{reply.Version.Distribution + " " + reply.Version.Number, reply.Cluster}, err
}

// Cluster returns the id of the engine's cluster.
func (c *Client) Cluster(ctx context.Context) (string, error) {
	engine, err := c.Identify(ctx)
	if err == nil && engine.Cluster == "_na_" {
		return "", &Error{Reason: "a node of the search engine has not joined its cluster yet"}
	}
	return engine.Cluster, err
}

// Ping reports whether the engine answers.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.Identify(ctx)
	return err
}
