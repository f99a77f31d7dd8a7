package shop

import (
	"context"
	"slices"
	"strings"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadContracts reads some contracts, their bases, and the filters and rules that those name. Its queries are
// planned freely, since a shop need not have indexes on these tables.
func ReadContracts(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.ContractRows, error) {
	rows := &transforms.ContractRows{}
	if schema, ok := s.Shape().(*Schema); ok && schema.Find("termcond").Kind != Absent {
		rows.Denied.Terms, rows.Denied.Filters, rows.Denied.Rules = schema.denied(termTables), schema.denied(filterTables), schema.denied(ruleTables)
	}
	var r sql.Reads
	sql.Collect(&r, &rows.Contracts, query("contract/contracts"), ids, s.Now)
	sql.Collect(&r, &rows.Terms, query("contract/terms"), ids, s.Now)
	sql.Collect(&r, &rows.Rules.Named, query("price_rule/named"))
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

// denied names those of some tables that have a declared column which the role may not read.
func (s *Schema) denied(tables []Table) (names []string) {
	for _, table := range tables {
		f := s.Find(table.Name)
		if slices.ContainsFunc(f.Columns(), func(c Column) bool { actual, found := f.real[c.Name]; return found && !actual.granted }) {
			names = append(names, strings.ToUpper(f.Name))
		}
	}
	return names
}

func readFilters(ctx context.Context, s *sql.Snapshot, ids []int64, rows *transforms.FilterRows) error {
	if len(ids) == 0 {
		return nil
	}
	var r sql.Reads
	sql.Collect(&r, &rows.Filters, query("filter/filters"), ids)
	sql.Collect(&r, &rows.Sets, query("filter/sets"), ids)
	sql.Collect(&r, &rows.Categories, query("filter/categories"), ids)
	sql.Collect(&r, &rows.Conditions, query("filter/conditions"), ids)
	sql.Collect(&r, &rows.Operands, query("filter/operands"), ids)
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
	linked := func() []int64 { return idsOf(hierarchy.Links, func(r transforms.LinkRow) int64 { return r.Child }) }
	for _, step := range []func(*sql.Reads){
		func(r *sql.Reads) {
			sql.Collect(r, &rows.Values, query("filter/values"), rows.ComparedAttributes())
			sql.Collect(r, &hierarchy.Links, query("category/links_above"), included.sorted())
		},
		func(r *sql.Reads) { sql.Collect(r, &hierarchy.Links, query("category/links_below"), linked()) },
		func(r *sql.Reads) { sql.Collect(r, &hierarchy.Categories, query("category/categories"), linked()) },
	} {
		if err := s.LookUp(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// readNamedRules reads those of rows.Named that some stores index. It costs no round trip if there are none.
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
	sql.Collect(&r, &rows.Rules, query("price_rule/rules"), ids.sorted())
	sql.Collect(&r, &rows.Elements, query("price_rule/elements"), ids.sorted())
	return s.Run(ctx, &r)
}

// TallyContracts counts those in force in a store.
func TallyContracts(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "contract/count", store.ID, s.Now, store.DefaultContract)
}
