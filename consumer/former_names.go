package consumer

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

// namesTimeout is short, since indexing waits for keepFormerNames.
const namesTimeout = 2 * time.Second

// keepFormerNames saves the part numbers and names of ids about to be deleted, so that `tidelta explain` can still find them.
func keepFormerNames(ctx context.Context, db *sql.DB, engine *search.Client, targets []state.Target, sets []*documentSet) {
	leaving := map[int64]bool{}
	for _, set := range sets {
		// If the ledger shows that an id's documents are unchanged, nothing is deleted for the id.
		if slices.ContainsFunc(set.claims, func(c *state.Claim) bool { return !c.Unchanged }) {
			leaving[set.item.id] = true
		}
	}
	for _, set := range sets {
		if slices.ContainsFunc(set.documents, func(d index.Document) bool { return d.Body != nil || d.Err != nil }) {
			delete(leaving, set.item.id)
		}
	}
	if len(leaving) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, namesTimeout)
	defer cancel()
	names, err := index.WithIDs(ctx, engine, targets, sets[0].alias.Kind, slices.Collect(maps.Keys(leaving)))
	if len(names) > 0 {
		err = state.KeepFormerNames(ctx, db, names)
	}
	if err != nil {
		slog.Debug("the names of deleted things are not kept", "error", err)
	}
}
