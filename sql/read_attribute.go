package sql

import (
	"context"

	"tidelta/transforms"
)

// ReadAttributes reads what the documents of some attributes and built-in facets are built from.
func (s *Snapshot) ReadAttributes(ctx context.Context, stores []transforms.Store, ids []int64) (*transforms.AttributeRows, error) {
	rows, languages := &transforms.AttributeRows{}, languagesOf(stores)
	err := s.lookUp(ctx, func(r *reads) {
		collectAttributes(r, &rows.DictionaryRows, ids, languages)
		collect(r, &rows.Facets, "attribute/facets", ids)
		collect(r, &rows.Values, "attribute/all_values", ids)
		collect(r, &rows.SearchFields, "attribute/search_fields", ids)
		collect(r, &rows.Units, "attribute/units", languages)
		collect(r, &rows.BuiltIns, "attribute/built_ins", ids)
	})
	if err != nil {
		return nil, err
	}
	values := idsOf(rows.Values, func(r transforms.ValueRow) int64 { return r.ID })
	builtIns := idsOf(rows.BuiltIns, func(r transforms.BuiltInRow) int64 { return r.ID })
	return rows, s.lookUp(ctx, func(r *reads) {
		collect(r, &rows.ValueDescriptions, "attribute/value_descriptions", values, languages)
		collect(r, &rows.BuiltInDescriptions, "attribute/built_in_descriptions", builtIns, languages)
	})
}

func collectAttributes(r *reads, rows *transforms.DictionaryRows, ids, languages []int64) {
	collect(r, &rows.Attributes, "attribute/attributes", ids)
	collect(r, &rows.Descriptions, "attribute/descriptions", ids, languages)
}

// TallyAttributes counts a store's attributes and built-in facets.
func (s *Snapshot) TallyAttributes(ctx context.Context, store transforms.Store) (Tally, error) {
	return s.tally(ctx, "attribute/count", store.Path, store.MasterCatalogs())
}
