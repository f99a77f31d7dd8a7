package search

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"

	"tidelta/internal/event"
)

// DeleteMemory is how long the engine remembers a deleted document's version (index.gc_deletes). After that, a delayed
// write with an older version could bring the document back. So consumers never send a batch that old.
const DeleteMemory = 2 * time.Minute

// IndexOptions are an operator's choices for new indexes.
type IndexOptions struct {
	Shards    int // for a product index; the other indexes are small
	Replicas  int // negative means one replica, if the cluster has a node for it
	Overrides map[event.Kind]Override
}

// Meta is what tidelta keeps in an index's _meta.
type Meta struct {
	Installation string `json:"installation"`
	Format       int    `json:"format"`
	// Ticket is a copy of state.Installation.Stamp, a rising number in the database. If the copy is higher, the database was
	// restored from a backup. The copy is updated only in the "store" index.
	Ticket int64 `json:"ticket"`
}

// CreateIndex creates an index, unless it exists. So that the index fills quickly, it has no periodic refreshes and as few
// replicas as possible until Client.Finish is called.
func (c *Client) CreateIndex(ctx context.Context, name string, definition Definition, options IndexOptions, meta Meta) error {
	engine, err := c.Identify(ctx)
	if err != nil {
		return err
	}
	settings, mappings := definition.create()
	if strings.HasPrefix(engine.Version, "opensearch") {
		// With merge_on_flush, each refresh would wait up to 10 s for merges. Elasticsearch has no such setting.
		settings["index.merge_on_flush.enabled"] = false
	}
	override := options.Overrides[definition.Kind]
	settings, mappings = override.apply(settings, mappings)
	settings["index.number_of_shards"] = 1
	if definition.Sharded {
		settings["index.number_of_shards"] = max(options.Shards, 1)
	}
	settings["index.refresh_interval"] = "-1"
	settings["index.gc_deletes"] = fmt.Sprintf("%.0fs", DeleteMemory.Seconds())
	mappings["_meta"] = meta
	aliases := map[string]struct{}{name + writeSuffix: {}}
	err = withReplicas(0, func(replicas int) error {
		settings["index.number_of_replicas"] = replicas
		return c.call(ctx, esapi.IndicesCreateRequest{Index: name, Body: jsonBody(object{"settings": settings, "mappings": mappings, "aliases": aliases})}, nil)
	})
	if errorIn(err).Type == "resource_already_exists_exception" {
		return nil
	}
	return override.blame(err)
}

// AwaitReplicas waits until an index's replicas have been copied. It does not wait for a replica that no node can take.
func (c *Client) AwaitReplicas(ctx context.Context, name string) error {
	for {
		err := c.call(ctx, esapi.ClusterHealthRequest{
			Index:                       []string{name},
			WaitForStatus:               "yellow",
			WaitForNoInitializingShards: new(true),
			WaitForEvents:               "languid",       // waits until newly requested replicas are allocated
			Timeout:                     callTimeout / 3, // so that the engine answers before our HTTP request times out
		}, nil)
		if errorIn(err).Status != http.StatusRequestTimeout {
			return err
		}
		if _, err := c.Count(ctx, name); err != nil {
			return err // the index is gone or broken, so waiting is useless
		}
	}
}

// Red reports which indexes that match pattern are stuck in red health: a primary shard is missing, and none is recovering.
func (c *Client) Red(ctx context.Context, pattern string) (map[string]bool, error) {
	var reply struct {
		Indices map[string]struct {
			Status     string
			Recovering int `json:"initializing_shards"`
		}
	}
	err := c.call(ctx, esapi.ClusterHealthRequest{Index: []string{pattern}, Level: "indices"}, &reply)
	red := map[string]bool{}
	for name, index := range reply.Indices {
		red[name] = index.Status == "red" && index.Recovering == 0
	}
	return red, err
}

// DeleteIndex deletes an index, if it exists.
func (c *Client) DeleteIndex(ctx context.Context, name string) error {
	return c.call(ctx, esapi.IndicesDeleteRequest{Index: []string{name}, IgnoreUnavailable: new(true)}, nil)
}

// IndexPrefix begins the name of every index that tidelta makes for an env.
func IndexPrefix(env string) string { return "tidelta." + env + "." }

// UUIDs returns the UUID of each index that matches a pattern. It appends the setting index.history.uuid, so that
// an index restored from an engine snapshot counts as a different index, even if its UUID is the same.
func (c *Client) UUIDs(ctx context.Context, patterns ...string) (map[string]string, error) {
	if err := c.checkRecovered(ctx); err != nil {
		return nil, err
	}
	var reply map[string]struct{ Settings map[string]string }
	err := c.call(ctx, esapi.IndicesGetSettingsRequest{
		Index: patterns, Name: []string{"index.uuid", "index.history.uuid"}, FlatSettings: new(true),
		ExpandWildcards: "all", IgnoreUnavailable: new(true),
	}, &reply)
	uuids := map[string]string{}
	for name, index := range reply {
		uuids[name] = index.Settings["index.uuid"] + index.Settings["index.history.uuid"]
	}
	return uuids, err
}

// checkRecovered fails until a starting cluster has loaded its state, because until then it seems to have no indexes.
func (c *Client) checkRecovered(ctx context.Context) error {
	const stateNotRecovered = "1"
	var reply struct {
		Blocks struct{ Global map[string]struct{} }
	}
	if err := c.call(ctx, esapi.ClusterStateRequest{Metric: []string{"blocks"}}, &reply); err != nil {
		return err
	}
	if _, blocked := reply.Blocks.Global[stateNotRecovered]; blocked {
		return &Error{Status: http.StatusServiceUnavailable, Type: "cluster_block_exception", Reason: "the cluster is still starting"}
	}
	return nil
}

// Meta reads an index's _meta. The result is empty if the engine auto-created the index for somebody's stray write.
func (c *Client) Meta(ctx context.Context, name string) (Meta, error) {
	var reply map[string]struct {
		Mappings struct {
			Meta Meta `json:"_meta"`
		}
	}
	err := c.call(ctx, esapi.IndicesGetMappingRequest{Index: []string{name}, FilterPath: []string{"**._meta"}}, &reply)
	return reply[name].Mappings.Meta, err
}

// SetMeta replaces an index's _meta.
func (c *Client) SetMeta(ctx context.Context, name string, meta Meta) error {
	return c.call(ctx, esapi.IndicesPutMappingRequest{Index: []string{name}, Body: jsonBody(object{"_meta": meta})}, nil)
}

func jsonBody(value any) io.Reader {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err) // callers pass only maps, structs, text and whole numbers
	}
	return bytes.NewReader(body)
}
