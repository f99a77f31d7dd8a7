package sweep

import (
	"context"
	"sync"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
)

// idleLag is the longest that an idle session's writes can take to show in PostgreSQL's write counters. Since version 15, a
// session publishes its counts after a transaction, but at most once a second. It publishes the rest after ten idle seconds.
const idleLag = 11 * time.Second

// The sessions type tracks busy database sessions, to work out how out of date PostgreSQL's write counters may be.
// A session that runs transactions back to back, as a stored procedure does, adds nothing to the counters until it is idle.
type sessions struct {
	mu       sync.Mutex
	readAt   time.Time
	lastIdle map[int32]time.Time // when each busy session was last seen idle, by process id; zero if never
}

// countedUpTo returns a cut-off time: PostgreSQL's write counters include every write that was committed before it.
// It returns the zero time if no such time is known yet.
func (s *sessions) countedUpTo(ctx context.Context, db *sql.DB) (time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	busy, err := changes.ReadBusySessions(ctx, db)
	if err != nil {
		return time.Time{}, err
	}
	earliest, lastIdle := busy.Now, map[int32]time.Time{}
	for _, pid := range busy.PIDs {
		idle, wasBusy := s.lastIdle[pid]
		if !wasBusy {
			idle = s.readAt
		}
		lastIdle[pid] = idle
		if idle.Before(earliest) {
			earliest = idle
		}
	}
	s.readAt, s.lastIdle = busy.Now, lastIdle
	if earliest.IsZero() {
		return earliest, nil
	}
	return earliest.Add(-idleLag), nil
}
