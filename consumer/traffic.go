package consumer

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/retry"
)

const (
	// busyFor is how long the other lanes go on yielding after a live round, since live changes come in streams.
	busyFor = time.Second
	// yieldFor is about one live round. A batch waits no longer, so that a steady stream cannot starve the other lanes.
	yieldFor = 50 * time.Millisecond
	// yieldCheck is how often a waiting batch checks whether the live rounds have ended. It is small beside yieldFor.
	yieldCheck = 2 * time.Millisecond
)

// traffic makes the bulk lane and rebuilds yield to the live lane. While live changes are coming, they run one batch
// at a time, and each batch first waits briefly for the running live rounds to end.
type traffic struct {
	oneAtATime sync.Mutex

	mu         sync.Mutex
	liveRounds int // how many are running
	liveEnded  time.Time
}

// enterLive counts a live round as running until leave is called.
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

// busy reports whether a live round is running or has just ended.
func (t *traffic) busy() bool { return t.liveWithin(busyFor) }

func (t *traffic) liveWithin(last time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.liveRounds > 0 || time.Since(t.liveEnded) < last
}

// enterOther waits until a batch that is not live may run. The batch calls leave when it ends.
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
