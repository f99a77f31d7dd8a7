package rebuild

import (
	"context"
	"slices"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// checkSchema requests a rebuild if an optional Commerce table or column is added or dropped, since no event reports that.
func (s *Supervisor) checkSchema(ctx context.Context) error {
	schema, err := shop.ReadSchema(ctx, s.DB)
	if err != nil {
		return err
	}
	if err := schema.Err(); err != nil {
		return err
	}
	read, _ := schema.OptionalParts()
	slices.Sort(read)
	recorded, known, err := state.OptionalParts(ctx, s.DB)
	if err != nil || known && slices.Equal(read, recorded) {
		return err
	}
	if known {
		// Other instances cache the schema. Wait for their caches to expire, so that the rebuild does not use the old schema.
		if err := retry.Sleep(ctx, sql.ShapeAge); err != nil {
			return err
		}
		if err := state.MarkStale(ctx, s.DB, nil, "the optional tables and columns that can be read have changed"); err != nil {
			return err
		}
	}
	return state.SetOptionalParts(ctx, s.DB, read)
}
