package consumer

import (
	"context"
	"errors"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql/state"
)

var errUnbuilt = errors.New("it cannot be built")

// setAside records a dead letter for each failed id, and then runs a "salvage" batch for those ids. A salvage builds nothing: it
// only deletes the documents of rows that are deleted or hidden.
func (g *group) setAside(ctx context.Context, b batch, ticket int64, failures items, end *roundEnd) error {
	causes := map[int64]error{}
	for _, it := range failures {
		causes[it.id] = it.failure
	}
	if err := state.Bury(ctx, g.DB, b.kind, ticket, causes); err != nil {
		return err
	}
	b.ids, b.salvage, b.began = failures.idsWith(failed), failures, time.Now()
	err := g.attempt(ctx, b, end)
	if index.IsRecordFault(err) || isTooSlow(err) {
		return nil // these deletes are tried again when the dead letter is retried
	}
	return err
}

// carryOver handles the documents that a rebuild cannot build: it copies them from the serving indexes to the new ones.
func carryOver(ctx context.Context, engine *search.Client, r reading, all items) error {
	var loaded []string
	for _, to := range r.Targets {
		if isLoadedIncoming(to) {
			loaded = append(loaded, to.Name)
		}
		from, isServed := r.serving[to.AliasKey]
		if to.State != state.Incoming || !isServed {
			continue
		}
		for _, it := range all {
			for _, d := range it.unbuilt {
				if it.outcome == contested || index.KeyOf(to.Kind, d.Store) != to.AliasKey {
					continue
				}
				if err := engine.Copy(ctx, from.Name, to.Name, d.ID); err != nil {
					return err
				}
			}
		}
	}
	return engine.Refresh(ctx, loaded...)
}
