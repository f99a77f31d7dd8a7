package sweep

import (
	"context"
	"sync"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
)

// idleLag is how late an idle session's writes may show in the write counters. PostgreSQL 15 and later flush the counts
// between transactions, at most once a second, and otherwise after ten idle seconds.
const idleLag = 11 * time.Second

// sessions works out how far PostgreSQL's write counters may lag. A session that chains transactions, as a procedure
// does, flushes no counts until it is idle.
type sessions struct {
	mu       sync.Mutex
	readAt   time.Time
	lastIdle map[int32]time.Time // when each busy session was last seen idle, by process id; zero if never
}

// countedUpTo returns a time before which every committed write shows in the counters, or the zero time.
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
