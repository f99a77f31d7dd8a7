package rebuild

import (
	"context"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/search"
	"tidelta/sql"
)

// startRollback makes the previous indexes targets again. The check phase repairs them, so the
// shop never goes back to old prices.
func (s *Supervisor) startRollback(ctx context.Context, v survey, run sql.Run) error {
	var changes sql.TargetChanges
	for _, slot := range v.rollbackSlots(run) {
		previous, hasPrevious := v.find(slot, sql.Previous)
		_, hasForeign := v.find(slot, sql.Foreign)
		previous.StaleSince = nil // the repair mends that
		switch {
		case v.occupant(slot) != "" && v.occupant(slot) != previous.Name:
			return refusal(v.occupied(slot))
		case hasPrevious && run.Operation == sql.Rollback:
			if why := s.Builder.Outdated(previous); why != "" {
				return refuse("the previous index %s cannot be repaired, because %s", previous.Name, why)
			}
			previous.State = sql.Incoming
			changes.Register = append(changes.Register, previous)
		case hasForeign:
			// The swap finds it by its run.
			changes.Register = append(changes.Register, v.in(slot, sql.Foreign)...)
		}
	}
	if len(changes.Register) == 0 {
		return refuse("there is no earlier index to go back to")
	}
	return s.advance(ctx, run, sql.Checking, changes)
}

// rollbackSlots has the index of stores only if it came in with one of the others.
func (v survey) rollbackSlots(run sql.Run) []sql.Slot {
	slots := v.slots(run.Stores)
	shared, _ := v.find(sql.Slot{Kind: event.Store}, sql.Serving)
	cameWithShared := func(slot sql.Slot) bool {
		t, ok := v.find(slot, sql.Serving)
		return ok && t.Run == shared.Run
	}
	if run.Stores != nil && !slices.ContainsFunc(slots[1:], cameWithShared) {
		return slots[1:]
	}
	return slots
}

// handBack returns aliases to the indexes that we took them from. Ours stay up to date beside them.
func (s *Supervisor) handBack(ctx context.Context, v survey, run sql.Run, p *plan) error {
	for _, slot := range v.slots(run.Stores) {
		move := search.Move{Alias: v.alias(slot), From: v.holders[v.alias(slot)]}
		for _, t := range v.in(slot, sql.Foreign) {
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
			move.To, p.Forget = append(move.To, t.Name), append(p.Forget, t)
		}
		if len(move.To) > 0 {
			p.moves = append(p.moves, move)
		}
	}
	return nil
}
