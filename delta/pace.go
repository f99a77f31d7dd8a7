package delta

import (
	"slices"
	"time"
)

const (
	// The poller looks often while changes keep coming, and slows down when they stop.
	busyInterval, idleInterval, busyFor = 10 * time.Millisecond, 150 * time.Millisecond, 10 * time.Second
	// It also rests this many times as long as an empty poll keeps the database at work.
	busyFactor, idleFactor, longestRest = 10, 100, 2 * time.Second
	// An empty poll is about this many statements, and is cheap if it takes less than cheapPoll.
	statementsPerPoll, cheapPoll = 4, time.Millisecond
)

// pace decides how long the poller rests. While the shop keeps an old snapshot open, deleted rows
// cannot be cleared away, so each poll reads all that were ever claimed and gets dearer.
type pace struct {
	lastChange time.Time
	costs      [6]time.Duration // of the last polls that found nothing
}

// foundNothing notes what a poll took, and what a statement that does nothing takes.
func (p *pace) foundNothing(took, roundTrip time.Duration) {
	copy(p.costs[1:], p.costs[:])
	p.costs[0] = took - statementsPerPoll*roundTrip
}

// rest goes by the cheapest of the last polls, since a busy machine makes any one of them slow.
func (p *pace) rest() time.Duration {
	cost := slices.Min(p.costs[:])
	if time.Since(p.lastChange) < busyFor {
		return min(max(busyInterval, busyFactor*(cost-cheapPoll)), longestRest)
	}
	return min(max(idleInterval, idleFactor*cost), longestRest)
}
