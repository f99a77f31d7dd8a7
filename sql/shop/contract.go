package shop

import (
	"context"
	"strings"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadContracts reads contracts, their base contracts, and their filters and price rules.
// Unlike most reads, it lets PostgreSQL's planner choose sequential scans, because a shop may have no indexes on these tables.
func ReadContracts(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.ContractRows, error) {
	rows := &transforms.ContractRows{}
	if schema, ok := s.Shape().(*Schema); ok && schema.Find("termcond").Kind != Absent {
		rows.Denied.Terms, rows.Denied.Filters, rows.Denied.Rules = schema.denied(termTables), schema.denied(filterTables), schema.denied(ruleTables)
	}
	var r sql.Reads
	collect(&r, &rows.Contracts, "contract/contracts", ids, s.Now)
	collect(&r, &rows.Terms, "contract/terms", ids, s.Now)
	collect(&r, &rows.Rules.Named, "price_rule/named")
	if err := s.Run(ctx, &r); err != nil {
		return nil, err
	}
	filters := idSet{}
	for _, term := range rows.Terms {
		if term.Filter != nil {
			filters.add(*term.Filter)
		}
	}
	if err := readFilters(ctx, s, filters.sorted(), &rows.Filters); err != nil {
		return nil, err
	}
	return rows, readNamedRules(ctx, s, stores, &rows.Rules)
}

func (s *Schema) denied(tables []Table) (names []string) {
	for _, table := range tables {
		if len(s.Find(table.Name).deniedColumns()) > 0 {
			names = append(names, strings.ToUpper(table.Name))
		}
	}
	return names
}

func readFilters(ctx context.Context, s *sql.Snapshot, ids []int64, rows *transforms.FilterRows) error {
	if len(ids) == 0 {
		return nil
	}
	var r sql.Reads
	collect(&r, &rows.Filters, "filter/filters", ids)
	collect(&r, &rows.Sets, "filter/sets", ids)
	collect(&r, &rows.Categories, "filter/categories", ids)
	collect(&r, &rows.Conditions, "filter/conditions", ids)
	collect(&r, &rows.Operands, "filter/operands", ids)
	if err := s.Run(ctx, &r); err != nil {
		return err
	}
	included := idSet{}
	for _, row := range rows.Categories {
		if row.Includes() {
			included.add(row.Category)
		}
	}
	hierarchy := &rows.Hierarchy
	linked := func() []int64 { return childrenOf(hierarchy.Links) }
	return lookUpInTurn(ctx, s,
		func(r *sql.Reads) {
			collect(r, &rows.Values, "filter/values", rows.ComparedAttributes())
			collect(r, &hierarchy.Links, "category/links_above", included.sorted())
		},
		func(r *sql.Reads) { collect(r, &hierarchy.Links, "category/links_below", linked()) },
		func(r *sql.Reads) { collect(r, &hierarchy.Categories, "category/categories", linked()) },
	)
}

func readNamedRules(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, rows *transforms.RuleRows) error {
	ids, counts := idSet{}, map[int64]int{}
	for _, store := range stores {
		counts[store.ID] = 0
	}
	for _, row := range rows.Named {
		if count, wanted := counts[row.Store]; wanted && count < transforms.MaxPriceRules {
			counts[row.Store]++
			ids.add(row.Rule)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	var r sql.Reads
	collect(&r, &rows.Rules, "price_rule/rules", ids.sorted())
	collect(&r, &rows.Elements, "price_rule/elements", ids.sorted())
	return s.Run(ctx, &r)
}

// TallyContracts counts the contracts in force in a store.
func TallyContracts(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "contract/count", store.ID, s.Now, store.DefaultContract)
}
