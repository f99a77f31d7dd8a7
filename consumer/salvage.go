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

// setAside makes dead letters of failed items, and then salvages them in a batch that builds no documents. The salvage
// deletes the documents of deleted or hidden rows, and leaves the other documents as they are.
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
		return nil // the dead letter's retry repeats the salvage
	}
	return err
}

// carryOver copies the documents that cannot be built from the serving indexes to a rebuild's incoming indexes.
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
