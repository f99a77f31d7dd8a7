package search

import (
	"context"
	"net/http"
	"slices"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// Aliases returns the indexes behind each alias of an env.
func (c *Client) Aliases(ctx context.Context, env string) (map[string][]string, error) {
	var reply map[string]struct{ Aliases map[string]struct{} }
	// Without the index pattern, OpenSearch's security plugin would require rights on every index.
	ours := []string{env + ".*"}
	err := c.call(ctx, esapi.IndicesGetAliasRequest{Index: ours, Name: ours, ExpandWildcards: "all"}, &reply)
	if IsMissing(err) {
		err = nil
	}
	behind := map[string][]string{}
	for index, entry := range reply {
		for alias := range entry.Aliases {
			behind[alias] = append(behind[alias], index)
			slices.Sort(behind[alias])
		}
	}
	return behind, err
}

// Move describes a change to an alias: From lists the indexes to remove from the alias, and To lists the indexes to add.
type Move struct {
	Alias    string
	From, To []string
}

// Swap makes all the moves atomically. It fails if an alias no longer points at an index in From, so a delayed request
// cannot undo a newer swap. That check (must_exist) is why OpenSearch must be 2.12 or later.
func (c *Client) Swap(ctx context.Context, moves []Move) error {
	type change struct {
		Index     string `json:"index"`
		Alias     string `json:"alias"`
		MustExist bool   `json:"must_exist,omitempty"`
	}
	var actions []map[string]change
	for _, move := range moves {
		for _, index := range move.From {
			if !slices.Contains(move.To, index) {
				actions = append(actions, map[string]change{"remove": {index, move.Alias, true}})
			}
		}
		for _, index := range move.To {
			actions = append(actions, map[string]change{"add": {Index: index, Alias: move.Alias}})
		}
	}
	if len(actions) == 0 {
		return nil
	}
	return c.change(ctx, esapi.IndicesUpdateAliasesRequest{Body: jsonBody(object{"actions": actions})},
		&Error{Status: http.StatusGatewayTimeout, Type: "unacknowledged", Reason: "not every node has seen the alias swap"})
}
