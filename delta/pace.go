package delta

import (
	"slices"
	"time"

	"tidelta/internal/background"
)

const (
	busyFor           = 10 * time.Second // after a change, more are likely for this long
	longestRest       = 2 * time.Second  // bounds the delay that costly polls add to a change
	statementsPerPoll = 4                // about how many round trips an empty poll makes
	cheapPoll         = time.Millisecond // an empty poll that costs less is no load on the database
)

var (
	// busyRest keeps latency low while changes come, and empty polls to about a tenth of the time.
	busyRest = background.Rest{Least: 10 * time.Millisecond, Factor: 10, Most: longestRest}
	// idleRest keeps the polls of a quiet shop to about a hundredth of the time.
	idleRest = background.Rest{Least: 150 * time.Millisecond, Factor: 100, Most: longestRest}
)

// pace decides how long the poller rests. An old snapshot in the shop keeps deleted delta rows from being vacuumed, and
// each poll then costs more.
type pace struct {
	lastChange time.Time
	costs      [6]time.Duration // the latest empty polls' durations, less network time
}

func (p *pace) foundNothing(took, roundTrip time.Duration) {
	copy(p.costs[1:], p.costs[:])
	p.costs[0] = took - statementsPerPoll*roundTrip
}

// After uses the fastest of the latest empty polls, since a busy machine can slow any single poll.
func (p *pace) After(time.Duration) time.Duration {
	cost := slices.Min(p.costs[:])
	if time.Since(p.lastChange) < busyFor {
		return busyRest.After(cost - cheapPoll)
	}
	return idleRest.After(cost)
}
