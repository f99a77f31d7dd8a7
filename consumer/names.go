package consumer

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

// namesTimeout is the most that keeping names adds to a batch.
const namesTimeout = 2 * time.Second

// keepNames notes what search calls the things that are about to leave it. Once a thing's row is
// deleted, nothing else knows its part number, and a person could not find its history. Indexing does not depend on it.
func (w *writer) keepNames(ctx context.Context, claimed []*thing) {
	leaving := map[int64]bool{}
	for _, t := range claimed {
		if slices.ContainsFunc(t.claims, func(c *state.Claim) bool { return !c.Unchanged }) { // else it has left already
			leaving[t.id] = true
		}
	}
	for _, t := range claimed {
		if slices.ContainsFunc(t.documents, func(d index.Document) bool { return d.Body != nil || d.Err != nil }) {
			delete(leaving, t.id)
		}
	}
	if len(leaving) == 0 || w.batch.run != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, namesTimeout)
	defer cancel()
	names, err := index.WithIDs(ctx, w.Engine, w.Targets, w.kind, slices.Collect(maps.Keys(leaving)))
	if len(names) > 0 {
		err = state.KeepFormerNames(ctx, w.DB, names)
	}
	if err != nil {
		slog.Debug("the names of deleted things are not kept", "error", err)
	}
}
