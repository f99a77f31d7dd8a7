package shop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadAttributes reads the rows for the documents of attributes and built-in facets.
func ReadAttributes(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64, fallback bool) (*transforms.AttributeRows, error) {
	rows, languages := &transforms.AttributeRows{}, languagesOf(stores...)
	err := s.LookUp(ctx, func(r *sql.Reads) {
		collectAttributes(r, &rows.DictionaryRows, ids, languages)
		collect(r, &rows.ValueCounts, "attribute/value_counts", ids, pathsOf(stores))
		collect(r, &rows.SearchFields, "attribute/search_fields", ids)
		collect(r, &rows.Units, "attribute/units", languages)
		collect(r, &rows.BuiltIns, "attribute/built_ins", ids)
	})
	if err != nil {
		return nil, err
	}
	rows.Values, err = readListedValues(ctx, s, stores, ids, rows.ValueCounts, fallback)
	if err != nil {
		return nil, err
	}
	values := idsOf(rows.Values, func(r transforms.ValueRow) int64 { return r.ID })
	builtIns := idsOf(rows.BuiltIns, func(r transforms.BuiltInRow) int64 { return r.ID })
	return rows, s.LookUp(ctx, func(r *sql.Reads) {
		collect(r, &rows.ValueDescriptions, "attribute/value_descriptions", values, languages)
		collect(r, &rows.BuiltInDescriptions, "attribute/built_in_descriptions", builtIns, languages)
	})
}

// readListedValues reads the attributes' values. Predefined values are all read. Values that were entered for a single entry
// are limited to the first MaxAssignedValues of each attribute.
func readListedValues(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64,
	counts []transforms.ValueCountRow, fallback bool,
) (values []transforms.ValueRow, err error) {
	assigned, owners, large := map[int64]int64{}, map[int64][]int64{}, idSet{}
	for _, count := range counts {
		owners[count.Attribute] = append(owners[count.Attribute], count.Store)
		assigned[count.Attribute] += count.Assigned
		if assigned[count.Attribute] > transforms.MaxAssignedValues {
			large.add(count.Attribute)
		}
	}
	err = s.LookUp(ctx, func(r *sql.Reads) {
		collect(r, &values, "attribute/listed_values", ids, pathsOf(stores), large.sorted())
		// An attribute with more than MaxAssignedValues keeps only its first values. Their order depends on the store and
		// the language, so query such an attribute separately for each view.
		asked := map[string]bool{}
		for attribute := range large {
			for _, store := range stores {
				seen := slices.DeleteFunc(slices.Clone(owners[attribute]), func(owner int64) bool { return !slices.Contains(store.Path, owner) })
				for _, view := range store.Views(fallback) {
					if question := fmt.Sprint(attribute, seen, view.Tried()); !asked[question] {
						asked[question] = true
						collect(r, &values, "attribute/first_assigned_values", attribute, seen, view.Tried(), transforms.MaxAssignedValues)
					}
				}
			}
		}
	})
	slices.SortFunc(values, func(a, b transforms.ValueRow) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(values), err
}

func collectAttributes(r *sql.Reads, rows *transforms.DictionaryRows, ids, languages []int64) {
	collect(r, &rows.Attributes, "attribute/attributes", ids)
	collect(r, &rows.Descriptions, "attribute/descriptions", ids, languages)
	collect(r, &rows.Facets, "attribute/facets", ids)
}

// TallyAttributes counts a store's attributes and built-in facets.
func TallyAttributes(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "attribute/count", store.Path, store.MasterCatalogs())
}
