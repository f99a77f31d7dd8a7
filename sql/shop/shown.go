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

// MayBeShown drops the ids that are certainly gone or hidden in a view, by the kind's query in shown.sql. If the kind has no
// such query, an id counts as shown while its row exists.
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
