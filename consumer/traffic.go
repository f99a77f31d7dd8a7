package consumer

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/retry"
)

const (
	// The other lanes stay throttled for busyFor after live work, so that the engine's write threads are free for the next change.
	busyFor = time.Second
	// yieldFor is the longest that a batch waits for the live lane. Without a limit, the live lane could starve the others.
	yieldFor = 50 * time.Millisecond
	// yieldCheck is how often a waiting batch checks for an idle live lane: several times within yieldFor.
	yieldCheck = 2 * time.Millisecond
)

// traffic gives the live lane priority. While live changes are arriving, the other lanes together run one batch at a time.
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

// enterOther blocks until a batch outside the live lane may run. It first waits briefly for the live lane to be idle.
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
