package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Contract is the index type that has a document for each contract in force in a store.
const Contract event.Kind = "contract"

var contractType = Type{
	Kind: Contract, Format: 2,
	scope: perStore, read: readContracts, tally: shop.TallyContracts, talliesAllLanguages: true, hasTimes: true, failsClosed: true,
	Needs: changes.Needs{Alarms: "contracts/unset_alarms", Scans: true, PriceRules: true},
	Dependents: []dependents.Step{
		{When: dependents.Reported, Relation: "contracts/heirs", Kind: Contract, Action: event.Build, Scans: true},
	},
	Follows: map[event.Kind][]dependents.Step{
		// A contract's document lists the attribute values that match its catalog filter.
		Attribute: {
			{When: dependents.Always, Relation: "contracts/of_attributes", Kind: Contract, Action: event.Update, Scans: true},
		},
		// A contract's document records how the categories in its catalog filter are nested.
		Category: {
			{When: dependents.Reported, Unless: []string{"catgrpdesc"}, Relation: "contracts/of_hierarchy", Kind: Contract, Action: event.Update, Scans: true},
		},
	},
	Stages: []Stage{
		{"Product Stage 1b", "Enrich Document - Entitlements", []string{"contract/", "filter/"}},
		{"Price Stage 1b", "Contract Prices", []string{"price_rule/"}},
	},
}

func readContracts(ctx context.Context, r request) (writeFunc, error) {
	rows, err := shop.ReadContracts(ctx, r.snap, r.stores, r.ids)
	if err != nil {
		return nil, err
	}
	contracts := transforms.NewContracts(rows)
	return func(w *writer) error {
		return emitWhole(w, func(_ int, id int64) (*transforms.ContractDocument, error) {
			return contracts.Document(w.store, id), nil
		})
	}, nil
}
