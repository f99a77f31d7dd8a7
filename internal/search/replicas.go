package search

import (
	"context"
	"regexp"
	"strconv"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// zoneRefusal is how OpenSearch refuses an index that cannot be spread evenly over its zones. The
// number is taken from there because a managed service may hide the cluster's settings.
var zoneRefusal = regexp.MustCompile(`multiple of total awareness attributes \[([1-9]\d{0,2})\]`)

// withReplicas calls apply with a number of replicas. If the cluster enforces zone balance and
// refuses that number, it calls again with the next that gives each zone as many copies.
func withReplicas(replicas int, apply func(replicas int) error) error {
	err := apply(replicas)
	if err == nil {
		return nil
	}
	match := zoneRefusal.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	zones, _ := strconv.Atoi(match[1]) // it is all digits
	return apply((replicas/zones+1)*zones - 1)
}

// Finish gives a loaded index its replicas and refreshes.
func (c *Client) Finish(ctx context.Context, name string, options IndexOptions) error {
	settings := map[string]any{"index.refresh_interval": nil}
	put := func() error {
		return c.do(ctx, esapi.IndicesPutSettingsRequest{Index: []string{name}, Body: jsonBody(settings)}, nil)
	}
	if options.Replicas >= 0 {
		return withReplicas(options.Replicas, func(replicas int) error {
			settings["index.number_of_replicas"] = replicas
			return put()
		})
	}
	// An index that zone balance has given replicas keeps them.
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
		} `json:"settings"`
	}
	err := c.do(ctx, esapi.IndicesGetSettingsRequest{Index: []string{name}, Name: []string{"index.number_of_replicas"}, FlatSettings: new(true)}, &reply)
	return reply[name].Settings.Replicas, err
}
