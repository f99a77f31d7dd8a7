package rebuild

import (
	"context"
	"slices"

	"tidelta/internal/search"
	"tidelta/sql/state"
)

// startRollback marks the previous indexes as incoming. The run then brings them up to date before it swaps the aliases,
// so shoppers never see old prices.
func (s *Supervisor) startRollback(ctx context.Context, v overview, run state.Run) error {
	var changes state.TargetChanges
	for _, key := range v.rollbackKeys(run) {
		previous, hasPrevious := v.find(key, state.Previous)
		_, hasForeign := v.find(key, state.Foreign)
		// Ignore any mark that the previous index needs a rebuild, since the run repairs the index before the alias swap.
		previous.StaleSince = nil
		switch {
		case v.occupant(key) != "" && v.occupant(key) != previous.Name:
			return refusal(v.explainOccupant(key))
		case hasPrevious && run.Operation == state.Rollback:
			if why := s.Builder.Outdated(previous); why != "" {
				return refuse("the previous index %s cannot be repaired, because %s", previous.Name, why)
			}
			previous.State = state.Incoming
			changes.Register = append(changes.Register, previous)
		case hasForeign:
			// We took this alias from another indexer. Tag that indexer's indexes with this run's id, so that handBack finds them.
			changes.Register = append(changes.Register, v.findAll(key, state.Foreign)...)
		}
	}
	if len(changes.Register) == 0 {
		return refuse("there is no earlier index to go back to")
	}
	return s.advance(ctx, run, state.Checking, changes)
}

// rollbackKeys returns the aliases to roll back. A rollback of only some stores skips the indexes that all stores share,
// unless one run built both the shared indexes and an index of those stores.
func (v overview) rollbackKeys(run state.Run) []state.AliasKey {
	keys := v.keys(run.Stores)
	shared, _ := v.find(keys[0], state.Serving)
	own := slices.DeleteFunc(slices.Clone(keys), state.AliasKey.Shared)
	cameWithShared := func(key state.AliasKey) bool {
		t, ok := v.find(key, state.Serving)
		return ok && t.Run == shared.Run
	}
	if run.Stores != nil && !slices.ContainsFunc(own, cameWithShared) {
		return own
	}
	return keys
}

// handBack plans to return the aliases to the indexer that we took them from. Consumers go on updating our own indexes.
func (s *Supervisor) handBack(ctx context.Context, v overview, run state.Run, p *plan) error {
	for _, key := range v.keys(run.Stores) {
		move := search.Move{Alias: v.alias(key), From: v.aliases[v.alias(key)]}
		for _, t := range v.findAll(key, state.Foreign) {
			if t.Run != run.ID {
				continue
			}
			uuids, err := s.Engine.UUIDs(ctx, t.Name)
			if err != nil {
				return err
			}
			if uuids[t.Name] == "" {
				return refuse("the index %s, which had the alias %s before us, has been deleted", t.Name, move.Alias)
			}
			move.To = append(move.To, t.Name)
			p.Forget = append(p.Forget, t)
		}
		if len(move.To) > 0 {
			p.moves = append(p.moves, move)
		}
	}
	return nil
}
