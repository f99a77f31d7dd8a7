package rebuild

import (
	"context"
	"log/slog"
	"slices"

	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql/state"
)

// A plan lists the aliases that a swap will move, and the changes that the swap makes to tidelta's index records.
type plan struct {
	moves []search.Move
	state.TargetChanges
}

func (p *plan) set(t state.Target, stage state.TargetState) {
	t.State = stage
	p.SetState = append(p.SetState, t)
}

// takenOver lists the other indexer's indexes that will lose their aliases to the run. A rollback gives the aliases back to them.
func (v overview) takenOver(run state.Run) (changes state.TargetChanges) {
	for _, t := range v.incoming(run) {
		for _, index := range v.aliases[v.alias(t.AliasKey)] {
			if run.TakeOver && !v.isOurs(index) {
				changes.Forget = append(changes.Forget, v.findAll(t.AliasKey, state.Foreign)...)
				changes.Register = append(changes.Register, state.Target{Name: index, AliasKey: t.AliasKey, State: state.Foreign})
			}
		}
	}
	return changes
}

// The swap phase moves all of a run's aliases in one request. It is safe to repeat after a crash.
func (s *Supervisor) swap(ctx context.Context, run state.Run) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	v, err := s.readOverview(ctx)
	if err != nil {
		return err
	}
	var p plan
	for _, t := range v.incoming(run) {
		if v.uuids[t.Name] != t.UUID {
			return refuse("its index %s was deleted", t.Name)
		}
		p.promote(v, run, t)
	}
	if run.Operation == state.Rebuild {
		p.retire(v, run)
	} else if err := s.handBack(ctx, v, run, &p); err != nil {
		return err
	}
	if err := s.move(ctx, p.moves...); err != nil {
		return err
	}
	if run.Force {
		if err := s.Brake.Accept(ctx, v.incoming(run)); err != nil {
			return err
		}
	}
	if left := assetAliases(s.Env, v.stores, v.aliases); run.TakeOver && left != nil {
		slog.Warn(left.Error())
	}
	// Retry the dead letters, since the new indexes may accept documents that the old ones refused.
	if _, err := state.RetryDeadLetters(ctx, s.DB, nil); err != nil {
		return err
	}
	if err := s.advance(ctx, run, state.Done, p.TargetChanges); err != nil || !run.Force {
		return err
	}
	_, err = state.Ask(ctx, s.DB, state.Braking) // make the brake check now, so that a forced run ends a hold at once
	return err
}

// The move method changes the aliases. It then announces each change on Kafka, so that the shop can clear its caches.
func (s *Supervisor) move(ctx context.Context, moves ...search.Move) error {
	if err := s.Engine.Swap(ctx, moves); err != nil {
		return err
	}
	announcements := make([]producer.Announcement, len(moves))
	for i, move := range moves {
		announcements[i] = producer.Announcement{Type: producer.Swapped, Alias: move.Alias, Indexes: move.To}
	}
	return s.Kafka.Announce(ctx, announcements)
}

// The promote method points the alias at the new index t, and keeps the old index for a rollback.
func (p *plan) promote(v overview, run state.Run, t state.Target) {
	alias, occupant := v.alias(t.AliasKey), v.occupant(t.AliasKey)
	if occupant == "" || occupant == t.Name || run.TakeOver && occupant != alias {
		p.moves = append(p.moves, search.Move{Alias: alias, From: v.aliases[alias], To: []string{t.Name}})
	}
	p.set(t, state.Serving)

	serving, previous := v.findAll(t.AliasKey, state.Serving), v.findAll(t.AliasKey, state.Previous)
	switch {
	case slices.ContainsFunc(v.findAll(t.AliasKey, state.Foreign), func(f state.Target) bool { return f.Run == run.ID }):
		// The run takes over another indexer's alias. A rollback must return to that indexer's index, so forget our older indexes.
		p.Forget = slices.Concat(p.Forget, serving, previous)
	case len(serving) > 0 && occupant != "" && !run.TakeOver:
		// An operator may have pointed the alias at the previous index. So keep that index, and forget the serving index.
		p.Forget = append(p.Forget, serving...)
	case len(serving) > 0:
		p.Forget = append(p.Forget, previous...)
		p.set(serving[0], state.Previous)
	}
}

// The retire method removes the aliases of stores that are no longer indexed, but keeps their indexes.
func (p *plan) retire(v overview, run state.Run) {
	for _, t := range v.retired(run.Stores) {
		if _, rebuilt := v.find(t.AliasKey, state.Incoming); rebuilt {
			continue // the store was removed during this run, so the next run retires it
		}
		if alias := v.alias(t.AliasKey); slices.Contains(v.aliases[alias], t.Name) {
			p.moves = append(p.moves, search.Move{Alias: alias, From: []string{t.Name}})
		} else if len(v.aliases[alias]) == 0 {
			// The alias is already gone, but a crash may have kept that from being announced on Kafka.
			// A Move without indexes only makes the announcement.
			p.moves = append(p.moves, search.Move{Alias: alias})
		}
		p.Forget = append(p.Forget, v.findAll(t.AliasKey, state.Previous)...)
		p.set(t, state.Previous)
	}
}
