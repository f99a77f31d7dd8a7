package delta

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
)

// secondLookInterval gathers the transactions that end together into one second look.
const secondLookInterval = 250 * time.Millisecond

// secondLook reports claimed changes again as the transactions that were open at the claim end.
type secondLook struct {
	db   *sql.DB
	next time.Time
}

func (s *secondLook) Fill(ctx context.Context, agenda Agenda) (Filled, error) {
	if !agenda.Held || !agenda.Forced && time.Now().Before(s.next) {
		return Filled{}, nil
	}
	begun := time.Now()
	released, err := changes.ReleaseHeld(ctx, s.db, agenda.Forced)
	s.next = time.Now().Add(secondLookInterval + min(20*time.Since(begun), longestRest))
	return Filled{Added: released}, err
}
