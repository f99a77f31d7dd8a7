package search

import (
	"context"
	"regexp"
	"strconv"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// zoneRefusal matches OpenSearch's error for a replica count that does not suit the number of availability zones.
// tidelta reads the number of zones from this error, because a managed service may hide the zone settings.
var zoneRefusal = regexp.MustCompile(`multiple of total awareness attributes \[([1-9]\d{0,2})\]`)

// withReplicas calls apply(replicas). The engine may refuse, because it cannot spread a shard's copies evenly over the
// availability zones. withReplicas then retries with the next higher replica count that spreads evenly.
func withReplicas(replicas int, apply func(replicas int) error) error {
	err := apply(replicas)
	match := zoneRefusal.FindStringSubmatch(errorIn(err).Reason)
	if match == nil {
		return err
	}
	zones, _ := strconv.Atoi(match[1]) // the group has only digits
	return apply((replicas/zones+1)*zones - 1)
}

// Finish turns periodic refreshes on and adds the replicas, once a new index has been filled.
func (c *Client) Finish(ctx context.Context, name string, options IndexOptions) error {
	settings := object{"index.refresh_interval": nil}
	put := func() error {
		return c.call(ctx, esapi.IndicesPutSettingsRequest{Index: []string{name}, Body: jsonBody(settings)}, nil)
	}
	if options.Replicas >= 0 {
		return withReplicas(options.Replicas, func(replicas int) error {
			settings["index.number_of_replicas"] = replicas
			return put()
		})
	}
	// No replica count is configured, so allow one replica. But if the index already has replicas, keep them:
	// the engine required them at creation, to cover its availability zones.
	replicas, err := c.replicas(ctx, name)
	if err != nil {
		return err
	}
	if replicas == 0 {
		settings["index.auto_expand_replicas"] = "0-1"
	}
	return put()
}

func (c *Client) replicas(ctx context.Context, name string) (int, error) {
	var reply map[string]struct {
		Settings struct {
			Replicas int `json:"index.number_of_replicas,string"`
		}
	}
	err := c.call(ctx, esapi.IndicesGetSettingsRequest{Index: []string{name}, Name: []string{"index.number_of_replicas"}, FlatSettings: new(true)}, &reply)
	return reply[name].Settings.Replicas, err
}
