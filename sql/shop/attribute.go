package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadAttributes reads what the documents of some attributes and built-in facets are built from.
func ReadAttributes(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.AttributeRows, error) {
	rows, languages := &transforms.AttributeRows{}, languagesOf(stores)
	err := s.LookUp(ctx, func(r *sql.Reads) {
		collectAttributes(r, &rows.DictionaryRows, ids, languages)
		sql.Collect(r, &rows.Facets, query("attribute/facets"), ids)
		sql.Collect(r, &rows.Values, query("attribute/all_values"), ids)
		sql.Collect(r, &rows.SearchFields, query("attribute/search_fields"), ids)
		sql.Collect(r, &rows.Units, query("attribute/units"), languages)
		sql.Collect(r, &rows.BuiltIns, query("attribute/built_ins"), ids)
	})
	if err != nil {
		return nil, err
	}
	values := idsOf(rows.Values, func(r transforms.ValueRow) int64 { return r.ID })
	builtIns := idsOf(rows.BuiltIns, func(r transforms.BuiltInRow) int64 { return r.ID })
	return rows, s.LookUp(ctx, func(r *sql.Reads) {
		sql.Collect(r, &rows.ValueDescriptions, query("attribute/value_descriptions"), values, languages)
		sql.Collect(r, &rows.BuiltInDescriptions, query("attribute/built_in_descriptions"), builtIns, languages)
	})
}

func collectAttributes(r *sql.Reads, rows *transforms.DictionaryRows, ids, languages []int64) {
	sql.Collect(r, &rows.Attributes, query("attribute/attributes"), ids)
	sql.Collect(r, &rows.Descriptions, query("attribute/descriptions"), ids, languages)
}

// TallyAttributes counts a store's attributes and built-in facets.
func TallyAttributes(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "attribute/count", store.Path, store.MasterCatalogs())
}
