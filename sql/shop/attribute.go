package shop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadAttributes reads what the documents of some attributes and built-in facets are built from.
func ReadAttributes(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64, fallback bool) (*transforms.AttributeRows, error) {
	rows, languages := &transforms.AttributeRows{}, languagesOf(stores)
	err := s.LookUp(ctx, func(r *sql.Reads) {
		collectAttributes(r, &rows.DictionaryRows, ids, languages)
		sql.Collect(r, &rows.Facets, query("attribute/facets"), ids)
		sql.Collect(r, &rows.ValueCounts, query("attribute/value_counts"), ids, pathsOf(stores))
		sql.Collect(r, &rows.SearchFields, query("attribute/search_fields"), ids)
		sql.Collect(r, &rows.Units, query("attribute/units"), languages)
		sql.Collect(r, &rows.BuiltIns, query("attribute/built_ins"), ids)
	})
	if err != nil {
		return nil, err
	}
	if rows.Values, err = readListedValues(ctx, s, stores, ids, rows.ValueCounts, fallback); err != nil {
		return nil, err
	}
	values := idsOf(rows.Values, func(r transforms.ValueRow) int64 { return r.ID })
	builtIns := idsOf(rows.BuiltIns, func(r transforms.BuiltInRow) int64 { return r.ID })
	return rows, s.LookUp(ctx, func(r *sql.Reads) {
		sql.Collect(r, &rows.ValueDescriptions, query("attribute/value_descriptions"), values, languages)
		sql.Collect(r, &rows.BuiltInDescriptions, query("attribute/built_in_descriptions"), builtIns, languages)
	})
}

// readListedValues reads no more of an attribute's assigned values than its documents list.
func readListedValues(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64,
	counts []transforms.ValueCountRow, fallback bool,
) (values []transforms.ValueRow, err error) {
	assigned, owners, large := map[int64]int64{}, map[int64][]int64{}, idSet{}
	for _, count := range counts {
		owners[count.Attribute] = append(owners[count.Attribute], count.Store)
		if assigned[count.Attribute] += count.Assigned; assigned[count.Attribute] > transforms.MaxAssignedValues {
			large.add(count.Attribute)
		}
	}
	err = s.LookUp(ctx, func(r *sql.Reads) {
		sql.Collect(r, &values, query("attribute/listed_values"), ids, pathsOf(stores), large.sorted())
		// Which values come first depends on the store and language. Most views see the same owners in the
		// same languages, so each such combination is asked only once.
		asked := map[string]bool{}
		for attribute := range large {
			for _, store := range stores {
				seen := slices.DeleteFunc(slices.Clone(owners[attribute]), func(owner int64) bool { return !slices.Contains(store.Path, owner) })
				for _, view := range store.Views(fallback) {
					if question := fmt.Sprint(attribute, seen, view.Tried()); !asked[question] {
						asked[question] = true
						sql.Collect(r, &values, query("attribute/first_assigned_values"), attribute, seen, view.Tried(), transforms.MaxAssignedValues)
					}
				}
			}
		}
	})
	slices.SortFunc(values, func(a, b transforms.ValueRow) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(values), err
}

func collectAttributes(r *sql.Reads, rows *transforms.DictionaryRows, ids, languages []int64) {
	sql.Collect(r, &rows.Attributes, query("attribute/attributes"), ids)
	sql.Collect(r, &rows.Descriptions, query("attribute/descriptions"), ids, languages)
}

// TallyAttributes counts a store's attributes and built-in facets.
func TallyAttributes(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "attribute/count", store.Path, store.MasterCatalogs())
}
