package shop

import (
	"context"
	"slices"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/transforms"
)

// Shown is an id that may be visible in one catalog, or in every catalog.
type Shown struct {
	ID, Catalog int64
	Everywhere  bool
}

// MayBeShown returns the ids that shoppers may see in one store and language. It leaves out the ids that are certainly deleted
// or hidden. If shown.sql has no query for the given kind, MayBeShown returns every id that still has a row.
func MayBeShown(ctx context.Context, s *sql.Snapshot, kind event.Kind, view transforms.View, ids []int64) (shown []Shown, err error) {
	if name := "shown/" + string(kind); slices.Contains(Queries.Names(sql.Statement), name) {
		err = s.LookUp(ctx, func(r *sql.Reads) { collect(r, &shown, name, ids, view.Store.Path, view.Tried()) })
		return shown, err
	}
	existing, err := ExistingSourceIDs(ctx, s, kind, ids)
	for _, id := range existing {
		shown = append(shown, Shown{ID: id, Everywhere: true})
	}
	return shown, err
}
