package status

import (
	"context"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/transforms"
)

const (
	listedContracts  = 10_000 // the engine's limit on the hits of one search
	printedContracts = 20     // the most faulty contracts that `tidelta status` prints, so that its output fits on one screen
)

// ContractFault describes a contract that the Query API cannot fully serve: it either refuses requests or shows no prices.
type ContractFault struct {
	Store    string `json:"store"`
	Contract int64  `json:"contract,string"`
	Refused  bool   `json:"refused"`
	Text     string `json:"text"`
}

// readContracts finds the faulty contracts. It reads the contract indexes, not the database, because the Query API does too.
func (p Pipeline) readContracts(ctx context.Context, r *Report) error {
	type object = map[string]any
	has := func(field string) object { return object{"exists": object{"field": field}} }
	body := object{
		"query": object{"bool": object{"should": []object{has("unsupported"), has("unpriced")}}}, "size": listedContracts, "sort": "id.contract",
		"_source": []string{"id", "name.raw", "default", "unsupported", "unpriced"},
	}
	var searches []search.Search
	for _, i := range r.Indexes {
		if i.Documents != nil && i.Alias == index.KeyOf(index.Contract, i.store).Alias(p.Env) {
			searches = append(searches, search.Search{Alias: i.Alias, Body: body})
		}
	}
	if len(searches) == 0 {
		return nil
	}
	results, err := p.Engine.SearchAll(ctx, searches)
	for _, result := range results {
		for _, hit := range result.Hits.Hits {
			var d transforms.ContractDocument
			if err := json.Unmarshal(hit.Source, &d); err != nil {
				return err
			}
			r.ContractFaults = append(r.ContractFaults, ContractFault{d.ID.Store, d.ID.Contract, d.Unsupported != "", d.Problem()})
		}
	}
	return err
}

func (r Report) printContracts(p *page) {
	for _, fault := range r.ContractFaults[:min(len(r.ContractFaults), printedContracts)] {
		p.line("  note: %s", fault.Text)
	}
	if more := len(r.ContractFaults) - printedContracts; more > 0 {
		p.line("  note: %d more contracts are refused or lack their prices: see `tidelta status --json`", more)
	}
}
