package sweep

import (
	"context"
	"sync"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
)

// idleLag is how late an idle session's writes may show in the counters. From version 15 on, PostgreSQL hands in
// a session's counts between transactions, at most once a second, and otherwise after ten idle seconds.
const idleLag = 11 * time.Second

// sessions finds out how late the write counters may be. A session that goes from one transaction straight into
// the next, as a procedure does, keeps its counts for as long as that lasts.
type sessions struct {
	mu       sync.Mutex
	lookedAt time.Time
	lastIdle map[int32]time.Time // of each session that was then in a transaction; zero if it was never seen idle
}

// countedUpTo returns a time before which every committed write shows in the counters. It may be zero.
func (s *sessions) countedUpTo(ctx context.Context, db *sql.DB) (time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	busy, err := changes.ReadBusySessions(ctx, db)
	if err != nil {
		return time.Time{}, err
	}
	return s.note(busy), nil
}

func (s *sessions) note(busy changes.BusySessions) time.Time {
	earliest, lastIdle := busy.Now, map[int32]time.Time{}
	for _, pid := range busy.PIDs {
		idle, wasBusy := s.lastIdle[pid]
		if !wasBusy {
			idle = s.lookedAt
		}
		lastIdle[pid], earliest = idle, earlier(earliest, idle)
	}
	s.lookedAt, s.lastIdle = busy.Now, lastIdle
	if earliest.IsZero() {
		return earliest
	}
	return earliest.Add(-idleLag)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
