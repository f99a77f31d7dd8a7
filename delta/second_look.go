package delta

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
)

// secondLookInterval gathers the transactions that end together into one second look.
const secondLookInterval = 250 * time.Millisecond

// secondLook reports claimed changes again once a transaction that was open at the claim has ended.
type secondLook struct {
	db   *sql.DB
	next time.Time
}

func (s *secondLook) Fill(ctx context.Context, agenda Agenda) (Look, error) {
	if !agenda.Held || !agenda.Forced && time.Now().Before(s.next) {
		return Look{}, nil
	}
	s.next = time.Now().Add(secondLookInterval)
	released, err := changes.ReleaseHeld(ctx, s.db)
	return Look{Added: released}, err
}
