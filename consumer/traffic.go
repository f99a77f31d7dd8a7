package consumer

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/retry"
)

const (
	// busyFor is how long the other lanes stay throttled after the live lane has finished its work. If they resumed at once,
	// their batches could fill the engine's write threads just before the next live change.
	busyFor = time.Second
	// yieldFor is the longest that a batch waits for the live lane, so that constant live changes cannot starve the other lanes.
	yieldFor = 50 * time.Millisecond
	// yieldCheck is how often a waiting batch checks whether the live lane is idle. It is much shorter than yieldFor.
	yieldCheck = 2 * time.Millisecond
)

// traffic gives the live lane priority. While live changes are arriving, the other lanes together run only one batch at a
// time. Each of those batches first waits briefly for the live lane to finish the events that it is indexing.
type traffic struct {
	oneAtATime sync.Mutex

	mu         sync.Mutex
	liveRounds int
	liveEnded  time.Time
}

func (t *traffic) enterLive() (leave func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.liveRounds++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.liveRounds--
		t.liveEnded = time.Now()
	}
}

func (t *traffic) busy() bool { return t.liveWithin(busyFor) }

func (t *traffic) liveWithin(last time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.liveRounds > 0 || time.Since(t.liveEnded) < last
}

// enterOther blocks until a batch outside the live lane, such as a feed's or a rebuild's, may run.
func (t *traffic) enterOther(stop context.Context) (leave func()) {
	if !t.busy() {
		return func() {}
	}
	t.oneAtATime.Lock()
	waiting, cancel := context.WithTimeout(stop, yieldFor)
	defer cancel()
	_ = retry.Poll(waiting, yieldCheck, func() (bool, error) { return !t.liveWithin(0), nil }) // after a timeout the batch runs anyway
	return t.oneAtATime.Unlock
}
