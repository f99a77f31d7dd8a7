package rebuild

import (
	"context"
	"log/slog"
	"slices"

	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql/state"
)

// plan is the alias moves of a swap, and how the list of targets follows them.
type plan struct {
	moves []search.Move
	state.TargetChanges
}

func (p *plan) set(t state.Target, stage state.TargetState) {
	t.State = stage
	p.SetState = append(p.SetState, t)
}

// takenOver registers the indexes that a run is about to take aliases from. That comes before the
// swap, after which nothing says where the aliases were.
func (v overview) takenOver(run state.Run) (changes state.TargetChanges) {
	for _, t := range v.incoming(run) {
		for _, index := range v.holders[v.alias(t.AliasKey)] {
			if run.TakeOver && !v.isOurs(index) {
				changes.Forget = append(changes.Forget, v.in(t.AliasKey, state.Foreign)...)
				changes.Register = append(changes.Register, state.Target{Name: index, AliasKey: t.AliasKey, State: state.Foreign})
			}
		}
	}
	return changes
}

// swap moves all of a run's aliases in one request. Doing it again after a crash changes nothing.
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
		if err := s.Verifier.Brake.Accept(ctx, v.incoming(run)); err != nil {
			return err
		}
	}
	if left := assetAliases(s.Env, v.stores, v.holders); run.TakeOver && left != nil {
		slog.Warn(left.Error())
	}
	if _, err := state.RetryDeadLetters(ctx, s.DB, nil); err != nil { // the new indexes may take them
		return err
	}
	if err := s.advance(ctx, run, state.Done, p.TargetChanges); err != nil || !run.Force {
		return err
	}
	_, err = state.Ask(ctx, s.DB, state.Braking) // so that a hold ends now, and not after its rest
	return err
}

// move swaps aliases, and then tells the shop's caches.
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

// promote makes an incoming index the serving one, and the serving one the previous.
func (p *plan) promote(v overview, run state.Run, t state.Target) {
	alias, occupant := v.alias(t.AliasKey), v.occupant(t.AliasKey)
	if occupant == "" || occupant == t.Name || run.TakeOver && occupant != alias {
		p.moves = append(p.moves, search.Move{Alias: alias, From: v.holders[alias], To: []string{t.Name}})
	}
	p.set(t, state.Serving)

	serving, previous := v.in(t.AliasKey, state.Serving), v.in(t.AliasKey, state.Previous)
	switch {
	case slices.ContainsFunc(v.in(t.AliasKey, state.Foreign), func(f state.Target) bool { return f.Run == run.ID }):
		// What was searched until now is the other indexer's, so that is what a rollback returns to.
		p.Forget = append(append(p.Forget, serving...), previous...)
	case len(serving) > 0 && occupant != "" && !run.TakeOver:
		// The previous one may be where an operator has pointed the alias.
		p.Forget = append(p.Forget, serving...)
	case len(serving) > 0:
		p.Forget = append(p.Forget, previous...)
		p.set(serving[0], state.Previous)
	}
}

// retire takes the aliases of stores that are no longer indexed, and keeps their last indexes.
func (p *plan) retire(v overview, run state.Run) {
	for _, t := range v.retired(run.Stores) {
		if _, rebuilt := v.find(t.AliasKey, state.Incoming); rebuilt {
			continue // the store went during the run; the next one retires it
		}
		if alias := v.alias(t.AliasKey); slices.Contains(v.holders[alias], t.Name) {
			p.moves = append(p.moves, search.Move{Alias: alias, From: []string{t.Name}})
		} else if len(v.holders[alias]) == 0 {
			p.moves = append(p.moves, search.Move{Alias: alias}) // a crash may have kept it from being announced
		}
		p.Forget = append(p.Forget, v.in(t.AliasKey, state.Previous)...)
		p.set(t, state.Previous)
	}
}
