// Package search is the client of Elasticsearch and OpenSearch. It uses only features that work the same in both.
//
//	client.go    one HTTP request, with connect.go, failover.go, sigv4.go, meter.go and errors.go
//	bulk.go      writes, with write_alias.go
//	read.go      reads, with multi.go and fragment.go for the Query API and entries.go for the brake
//	coverage.go  refuses an answer from only part of an index
//	index.go     creates and deletes indexes, with replicas.go and alias.go
//	mapping.go   an index's mapping, with languages.go, override.go and fields.go
//	trial.go     tries all of these requests for `doctor`
package search

import (
	"context"
	"strings"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"
	"golang.org/x/time/rate"
)

const (
	// callTimeout limits one HTTP request to the engine, and is long enough for a large bulk request.
	// It is well below DeleteMemory, so that a slow write cannot bring back a deleted document.
	callTimeout = time.Minute
	// pingTimeout is short, so that an unresponsive engine is noticed quickly.
	pingTimeout = 5 * time.Second
)

type object = map[string]any

// Client calls one cluster. It is safe for concurrent use.
type Client struct {
	transport   *failover
	hideSecrets *strings.Replacer
	fields      fieldCache
}

func newClient(nodes []node, hideSecrets *strings.Replacer) *Client {
	transport := &failover{nodes: nodes, warnings: rate.Sometimes{Interval: warningInterval}}
	return &Client{transport: transport, hideSecrets: hideSecrets, fields: fieldCache{byUUID: map[string]*indexFields{}}}
}

// The call method sends a request, and decodes the response into reply unless that is nil. It does not check for failed shards.
func (c *Client) call(ctx context.Context, request esapi.Request, reply any) error {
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
		return c.responseError(response.StatusCode, body)
	}
	if reply == nil {
		return nil
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return &Error{Reason: "the reply is not a search engine's, check TIDELTA_SEARCH_URL: " + err.Error()}
	}
	return nil
}

// The change method updates the cluster's state. It returns `unacknowledged` if some node does not confirm the update.
func (c *Client) change(ctx context.Context, request esapi.Request, unacknowledged *Error) error {
	var reply struct{ Acknowledged bool }
	if err := c.call(ctx, request, &reply); err != nil || reply.Acknowledged {
		return err
	}
	return unacknowledged
}

// Identity is an engine's version and cluster.
type Identity struct {
	Version string // such as "opensearch 3.5.0"
	Cluster string // the cluster's UUID
}

// Identify asks the engine for its version and its cluster's UUID.
func (c *Client) Identify(ctx context.Context) (Identity, error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	var reply struct {
		Cluster string `json:"cluster_uuid"`
		Version struct{ Distribution, Number string }
	}
	reply.Version.Distribution = "elasticsearch" // Elasticsearch leaves this field out
	err := c.call(ctx, esapi.InfoRequest{}, &reply)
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
func (c *Client) Ping(ctx context.Context) error { return second(c.Identify(ctx)) }

func second[T any](_ T, err error) error { return err }
