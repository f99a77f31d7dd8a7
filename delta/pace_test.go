package delta

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestThePollerRestsLongerAsEmptyPollsGetDearer(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		took       []time.Duration // the durations of successive polls, repeated in a cycle
		roundTrip  time.Duration
		busy, idle time.Duration
	}{
		"cheap polls":            {[]time.Duration{ms}, 0, busyRest.Least, idleRest.Least},
		"a distant database":     {[]time.Duration{21 * ms}, 5 * ms, busyRest.Least, idleRest.Least},
		"a slow poll at times":   {[]time.Duration{ms, 90 * ms, 90 * ms}, 0, busyRest.Least, idleRest.Least},
		"behind a long snapshot": {[]time.Duration{15 * ms}, 0, 140 * ms, 1500 * ms},
		"ever so dear":           {[]time.Duration{time.Second}, 0, longestRest, longestRest},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := pace{lastChange: time.Now()}
			for i := range 20 {
				p.foundNothing(c.took[i%len(c.took)], c.roundTrip)
			}
			busy := p.After(0)
			time.Sleep(busyFor)
			if idle := p.After(0); busy != c.busy || idle != c.idle {
				t.Errorf("%s: it rests %v when busy and %v when idle, want %v and %v", name, busy, idle, c.busy, c.idle)
			}
			p.foundNothing(ms, 0)
			if p.After(0) != idleRest.Least {
				t.Errorf("%s: after a cheap poll it rests %v", name, p.After(0))
			}
		})
	}
}
