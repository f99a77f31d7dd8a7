package consumer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"tidelta/internal/control/brake"
	"tidelta/internal/event"
	"tidelta/sql/state"
)

// mustWrite reports whether an id is written whatever the ledger says. After a failure while writing, an old
// request may have brought back a document whose delete the engine has forgotten.
func (b batch) mustWrite(id int64) bool { return b.failedWriting || b.salvages != nil || b.mends[id] }

// claim returns the things that the batch may write or skip, each with the claims that it has won.
func (w *writer) claim(ctx context.Context, things []*thing) ([]*thing, error) {
	var claims []*state.Claim
	for _, t := range things {
		var digests []byte
		for i, d := range t.documents {
			if d.Err == nil {
				digests = append(digests, t.digests[i][:]...)
			}
		}
		for i := range w.keys[t.key] {
			t.claims = append(t.claims, &state.Claim{Target: &w.keys[t.key][i], ID: t.id, Digests: digests})
		}
		claims = append(claims, t.claims...)
	}
	if err := state.MakeClaims(ctx, w.DB, w.ticket, claims); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(things, func(t *thing) bool {
		contested := t.keepWon(w.mustWrite(t.id))
		if contested {
			w.contested[t.id] = true
		}
		return contested
	}), nil
}

// keepWon drops the claims that a later batch has dealt with, and reports whether the thing must be read again.
// Such a thing is sent to no index for now, because the serving index must never get ahead of the incoming one.
func (t *thing) keepWon(mustWrite bool) (contested bool) {
	contested = slices.ContainsFunc(t.claims, func(c *state.Claim) bool { return c.Outcome == state.Lost || c.Outcome == state.Overtaken && mustWrite })
	t.claims = slices.DeleteFunc(t.claims, func(c *state.Claim) bool { return c.Outcome != state.Won })
	return contested
}

// isDue reports whether a thing's i-th document must be sent to the index of a claim.
func (w *writer) isDue(t *thing, i int, c *state.Claim) bool {
	return t.documents[i].Err == nil && (w.mustWrite(t.id) || !c.Has(t.digests[i], t.documents[i].Body == nil))
}

// screen asks the brake about the writes to serving indexes. It drops the claims of those that are withheld, so
// they are neither sent nor confirmed. An incoming index gets everything, and is judged as a whole before its swap.
func (w *writer) screen(ctx context.Context, things []*thing) error {
	isServing := func(c *state.Claim) bool { return c.Target.State == state.Serving }
	changing := map[state.AliasKey][]brake.Thing{}
	for _, t := range things {
		at := slices.IndexFunc(t.claims, isServing)
		if at < 0 || w.asked[t.id] || slices.Contains(w.forcedIn[t.id], t.key.Store) {
			continue
		}
		for i := range t.documents {
			if w.isDue(t, i, t.claims[at]) {
				changing[t.key] = append(changing[t.key], brake.Thing{ID: t.id, Documents: t.documents})
				break
			}
		}
	}
	serving := slices.Collect(maps.Values(w.servingTargets))
	for key, changed := range changing {
		stopped, err := w.Brake.Screen(ctx, brake.Writes{
			Target: w.servingTargets[key], Things: changed, Live: w.topic.Lane == event.Live,
			Read: cmp.Or(w.firstFailed, w.readAt), Holds: w.Holds, Serving: serving,
		})
		released := errors.Is(err, brake.ErrReleased)
		if err != nil && !released {
			return err
		}
		for _, t := range things {
			switch {
			case t.key != key:
			case released:
				t.claims, w.contested[t.id] = nil, true
			case slices.Contains(stopped, t.id):
				t.claims, w.withheld[t.id] = slices.DeleteFunc(t.claims, isServing), true
			}
		}
	}
	return nil
}

// confirm tells the ledger what was written. If shoppers can see any of it, that waits for the end of the round,
// so that no later batch skips a document that a crash has left unrefreshed or unannounced.
func (w *writer) confirm(ctx context.Context, visible bool, done *outcome) error {
	for key, ids := range w.written.IDs {
		w.written.IDs[key] = slices.DeleteFunc(ids, func(id int64) bool { return w.failures.causes[id] != nil || w.contested[id] || w.withheld[id] })
	}
	if !visible && len(w.touched) == 0 {
		return state.Confirm(ctx, w.DB, w.written)
	}
	db, written := w.DB, w.written // the round must not keep the writer's rows in memory
	done.atEnd(func() error { return state.Confirm(ctx, db, written) })
	return nil
}
