package search

import (
	"context"
	"net/http"
	"slices"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// Aliases returns the indexes behind each alias of an env.
func (c *Client) Aliases(ctx context.Context, env string) (map[string][]string, error) {
	var reply map[string]struct {
		Aliases map[string]struct{} `json:"aliases"`
	}
	// Without the pattern in the index's place too, OpenSearch's security asks for rights on every index.
	ours := []string{env + ".*"}
	err := c.do(ctx, esapi.IndicesGetAliasRequest{Index: ours, Name: ours, ExpandWildcards: "all"}, &reply)
	if hasStatus(err, http.StatusNotFound) {
		err = nil
	}
	holders := map[string][]string{}
	for index, entry := range reply {
		for alias := range entry.Aliases {
			holders[alias] = append(holders[alias], index)
			slices.Sort(holders[alias])
		}
	}
	return holders, err
}

// Move takes an alias from some indexes and gives it to others.
type Move struct {
	Alias    string
	From, To []string
}

// Swap makes all the moves at once. It makes none if an alias has left an index that it is to be
// taken from, so a late swap cannot undo a newer one.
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
	var reply struct {
		Acknowledged bool `json:"acknowledged"`
	}
	if err := c.do(ctx, esapi.IndicesUpdateAliasesRequest{Body: jsonBody(map[string]any{"actions": actions})}, &reply); err != nil {
		return err
	}
	if !reply.Acknowledged {
		return &Error{Status: http.StatusGatewayTimeout, Type: "unacknowledged", Reason: "not every node has seen the alias swap"}
	}
	return nil
}
