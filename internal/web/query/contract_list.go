package query

import (
	"context"
	"net/url"
	"strconv"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/transforms"
)

// Contracts is a page of a store's active contracts.
type Contracts struct {
	Total    int        `json:"total"`
	Contents []Contract `json:"contents"`
}

// Contract is a summary of an active contract.
type Contract struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Default bool   `json:"default"`
	// Filter and PriceRule identify the contract's catalog filter and price rule, if it has them.
	Filter    string `json:"filter,omitempty"`
	PriceRule string `json:"price_rule,omitempty"`
	// Unsupported says why the Query API refuses this contract. NoPrices says why the contract's prices are unknown.
	Unsupported string `json:"unsupported,omitempty"`
	NoPrices    string `json:"no_prices,omitempty"`
}

// Contracts lists up to "limit" of a store's contracts: the default contract first, then the rest by name.
func (s *Service) Contracts(ctx context.Context, values url.Values) (Contracts, error) {
	p, reply := &params{values: values}, Contracts{Contents: []Contract{}}
	store, limit := readScope(p).store, p.number("limit", maxWindow, maxWindow)
	if p.err != nil {
		return reply, p.err
	}
	results, err := s.roundTrip(ctx, search.Search{Alias: s.alias(index.Contract, store), Body: object{
		"size": limit, "track_total_hits": true, "sort": []any{object{"default": "desc"}, "name.normalized", "id.contract"},
		"_source": []string{"id", "name.raw", "default", "filter.identifier", "price_rule", "unsupported", "unpriced"},
	}})
	if err != nil {
		return reply, err
	}
	documents, err := sources[transforms.ContractDocument](results[0])
	for _, d := range documents {
		c := Contract{ID: strconv.FormatInt(d.ID.Contract, 10), Name: d.Name.Raw, Default: d.Default, Unsupported: d.Unsupported, NoPrices: d.Unpriced}
		if d.Filter != nil {
			c.Filter = d.Filter.Identifier
		}
		if d.PriceRule != nil {
			c.PriceRule = d.PriceRule.Identifier
		}
		reply.Contents = append(reply.Contents, c)
	}
	reply.Total = results[0].Hits.Total.Value
	return reply, err
}

// Entitled says whether the contract allows the entry that the parameter "id" names, and why.
func (s *Service) Entitled(ctx context.Context, values url.Values, categoryName func(id int64) string) (transforms.Verdict, error) {
	p := &params{values: values}
	id := p.id("id")
	return answer(ctx, s, p, func(sc *scope) (transforms.Verdict, error) {
		var found []entryDocument
		body := object{"query": all(sc.inLanguage(), term("id.catentry", id)), "size": 1, "_source": "entitlement"}
		if err := sc.ask(ctx, sc.question(index.Product, body, into(&found))); err != nil {
			return transforms.Verdict{}, err
		}
		if len(found) == 0 {
			return transforms.Verdict{}, invalid("id", "%q is not an entry that is indexed in store %d", id, sc.store)
		}
		return sc.contract.Filter.Judge(&found[0].Entitlement, categoryName), nil
	})
}
