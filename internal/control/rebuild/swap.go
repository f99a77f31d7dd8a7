package rebuild

import (
	"context"
	"slices"

	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
)

// plan is the alias moves of a swap, and how the list of targets follows them.
type plan struct {
	moves []search.Move
	sql.TargetChanges
}

func (p *plan) set(t sql.Target, state sql.TargetState) {
	t.State = state
	p.SetState = append(p.SetState, t)
}

// takenOver registers the indexes that a run is about to take aliases from. That comes before the
// swap, after which nothing says where the aliases were.
func (v survey) takenOver(run sql.Run) (changes sql.TargetChanges) {
	for _, t := range v.incoming(run) {
		for _, index := range v.holders[v.alias(t.Slot)] {
			if run.TakeOver && !v.isOurs(index) {
				changes.Forget = append(changes.Forget, v.in(t.Slot, sql.Foreign)...)
				changes.Register = append(changes.Register, sql.Target{Name: index, Slot: t.Slot, State: sql.Foreign})
			}
		}
	}
	return changes
}

// swap moves all of a run's aliases in one request. Doing it again after a crash changes nothing.
func (s *Supervisor) swap(ctx context.Context, run sql.Run) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	v, err := s.survey(ctx)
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
	if run.Operation == sql.Rebuild {
		p.retire(v, run)
	} else if err := s.handBack(ctx, v, run, &p); err != nil {
		return err
	}
	if err := s.move(ctx, p.moves...); err != nil {
		return err
	}
	if _, err := s.DB.RetryDeadLetters(ctx, nil); err != nil { // the new indexes may take them
		return err
	}
	return s.advance(ctx, run, sql.Done, p.TargetChanges)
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
func (p *plan) promote(v survey, run sql.Run, t sql.Target) {
	alias, occupant := v.alias(t.Slot), v.occupant(t.Slot)
	if occupant == "" || occupant == t.Name || run.TakeOver && occupant != alias {
		p.moves = append(p.moves, search.Move{Alias: alias, From: v.holders[alias], To: []string{t.Name}})
	}
	p.set(t, sql.Serving)

	serving, previous := v.in(t.Slot, sql.Serving), v.in(t.Slot, sql.Previous)
	switch {
	case slices.ContainsFunc(v.in(t.Slot, sql.Foreign), func(f sql.Target) bool { return f.Run == run.ID }):
		// What was searched until now is the other indexer's, so that is what a rollback returns to.
		p.Forget = append(append(p.Forget, serving...), previous...)
	case len(serving) > 0 && occupant != "" && !run.TakeOver:
		// The previous one may be where an operator has pointed the alias.
		p.Forget = append(p.Forget, serving...)
	case len(serving) > 0:
		p.Forget = append(p.Forget, previous...)
		p.set(serving[0], sql.Previous)
	}
}

// retire takes the aliases of stores that are no longer indexed, and keeps their last indexes.
func (p *plan) retire(v survey, run sql.Run) {
	for _, t := range v.retired(run.Stores) {
		if _, rebuilt := v.find(t.Slot, sql.Incoming); rebuilt {
			continue // the store went during the run; the next one retires it
		}
		if alias := v.alias(t.Slot); slices.Contains(v.holders[alias], t.Name) {
			p.moves = append(p.moves, search.Move{Alias: alias, From: []string{t.Name}})
		} else if len(v.holders[alias]) == 0 {
			p.moves = append(p.moves, search.Move{Alias: alias}) // a crash may have kept it from being announced
		}
		p.Forget = append(p.Forget, v.in(t.Slot, sql.Previous)...)
		p.set(t, sql.Previous)
	}
}
