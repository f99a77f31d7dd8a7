package consumer

import (
	"context"
	"slices"

	"tidelta/sql"
	"tidelta/sql/state"
)

// claim writes the batch's ticket to the ledger, for each document set and each index of its alias. A set keeps only the
// claims that no newer batch has beaten.
func claim(ctx context.Context, db *sql.DB, ticket int64, targets []state.Target, sets []*documentSet) error {
	targetsOf := map[state.AliasKey][]*state.Target{}
	for i, t := range targets {
		targetsOf[t.AliasKey] = append(targetsOf[t.AliasKey], &targets[i])
	}
	var claims []*state.Claim
	for _, set := range sets {
		var digests []byte
		for i, d := range set.documents {
			if d.Err == nil {
				digests = append(digests, set.digests[i][:]...)
			}
		}
		for _, target := range targetsOf[set.alias] {
			set.claims = append(set.claims, &state.Claim{Target: target, ID: set.item.id, Digests: digests})
		}
		claims = append(claims, set.claims...)
	}
	if err := state.MakeClaims(ctx, db, ticket, claims); err != nil {
		return err
	}
	for _, set := range sets {
		if slices.ContainsFunc(set.claims, func(c *state.Claim) bool {
			return c.Outcome == state.Lost || c.Outcome == state.Overtaken && set.item.mustWrite
		}) {
			set.contest()
		}
		set.claims = slices.DeleteFunc(set.claims, func(c *state.Claim) bool { return c.Outcome != state.Won })
	}
	return nil
}

// contest marks the id to be read again. Until then no index gets the documents, because the serving index must never be
// newer than a rebuild's incoming index.
func (s *documentSet) contest() {
	s.claims = nil
	s.item.note(contested)
}
