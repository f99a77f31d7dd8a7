package delta

import (
	"slices"
	"time"

	"tidelta/internal/background"
)

const (
	busyFor           = 10 * time.Second // how long the poller keeps polling fast after a change, since more changes are likely
	longestRest       = 2 * time.Second  // the longest pause between polls; this limits a change's delay
	statementsPerPoll = 4                // about how many round trips a poll makes when it finds nothing
	cheapPoll         = time.Millisecond // a poll that finds nothing and is faster than this is a negligible load
)

var (
	// busyRest is the short pause while changes are arriving. Its Factor limits empty polls to about 10% of the time.
	busyRest = background.Rest{Least: 10 * time.Millisecond, Factor: 10, Most: longestRest}
	// idleRest is the pause while nothing changes. Polling then takes about 1% of the time.
	idleRest = background.Rest{Least: 150 * time.Millisecond, Factor: 100, Most: longestRest}
)

// pace decides how long the poller pauses between polls. The pause grows with the cost of a poll, which rises when a long
// transaction in the shop keeps PostgreSQL from vacuuming the delta tables.
type pace struct {
	lastChange time.Time
	costs      [6]time.Duration // the durations of the latest polls that found nothing, minus network time
}

func (p *pace) foundNothing(took, roundTrip time.Duration) {
	copy(p.costs[1:], p.costs[:])
	p.costs[0] = took - statementsPerPoll*roundTrip
}

// After returns the next pause, based on the duration of recent polls that found nothing.
// It uses the shortest duration, because a busy machine can slow down any single poll.
func (p *pace) After(time.Duration) time.Duration {
	cost := slices.Min(p.costs[:])
	if time.Since(p.lastChange) < busyFor {
		return busyRest.After(cost - cheapPoll)
	}
	return idleRest.After(cost)
}
