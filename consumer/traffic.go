package consumer

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/retry"
)

const (
	// busyFor is how long other lanes keep yielding after a live round. Their batches would fill the engine's write
	// threads just before the next live change.
	busyFor = time.Second
	// yieldFor is the longest that a batch waits for live rounds, so that a steady stream cannot starve the other lanes.
	yieldFor = 50 * time.Millisecond
	// yieldCheck is how often a waiting batch checks the live rounds. It is small beside yieldFor.
	yieldCheck = 2 * time.Millisecond
)

// traffic gives the live lane priority. While live changes are coming, the other lanes run one batch at a time, and each
// batch first waits briefly for the live rounds to end.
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

// enterOther waits until a batch of a feed or a rebuild may run.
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
