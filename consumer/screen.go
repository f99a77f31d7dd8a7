package consumer

import (
	"context"
	"errors"
	"slices"

	"tidelta/internal/control/brake"
	"tidelta/sql/state"
)

func isServing(c *state.Claim) bool { return c.Target.State == state.Serving }

// screen asks the brake which writes to the serving indexes must be withheld, and drops their claims so that they are not sent.
// Writes to a rebuild's new index are never withheld, because that index is checked as a whole before the swap.
func screen(ctx context.Context, guard *brake.Brake, writes brake.Writes, sets []*documentSet) error {
	changing := map[*state.Target][]brake.DocumentSet{}
	for _, set := range sets {
		if c := set.changeToScreen(); c != nil {
			changing[c.Target] = append(changing[c.Target], brake.DocumentSet{ID: set.item.id, Documents: set.documents})
		}
	}
	for target, changed := range changing {
		writes.Target, writes.Sets = *target, changed
		stopped, err := guard.Screen(ctx, writes)
		released := errors.Is(err, brake.ErrReleased)
		if err != nil && !released {
			return err
		}
		for _, set := range sets {
			switch {
			case set.alias != target.AliasKey:
			case released:
				set.contest()
			case slices.Contains(stopped, set.item.id):
				set.claims = slices.DeleteFunc(set.claims, isServing)
				set.item.note(withheld)
			}
		}
	}
	return nil
}

// changeToScreen returns the claim under which these documents are about to be written to the serving index.
// It returns nil if there is no such write, or if the write is a repair that may bypass the brake.
func (s *documentSet) changeToScreen() *state.Claim {
	at := slices.IndexFunc(s.claims, isServing)
	if at < 0 || s.item.repair.passesBrake(s.alias.Store) {
		return nil
	}
	for i := range s.documents {
		if s.isDue(i, s.claims[at]) {
			return s.claims[at]
		}
	}
	return nil
}
