package query

import (
	"context"
	"sync"
	"time"
)

const (
	// rememberedCalls is the most calls whose size is kept.
	rememberedCalls = 10_000
	// firstOfItsKind is how long a call of unknown size waits for an equal one that is under way and is large.
	firstOfItsKind = 500 * time.Millisecond
	// mostFollowers is how many calls may wait for that at once. Each holds part of the ordinary share meanwhile.
	mostFollowers = 24
	// slowCall is a guess of the memory that a large call takes if it has not ended by then.
	slowCall = largeShare / 3
)

// callSizes remembers how much memory calls took, by a digest of their parameters. One id may name a family of
// thousands, and nothing else tells that before the engine has done the work.
type callSizes struct {
	mu        sync.Mutex
	sizes     map[uint64]int
	measuring map[uint64]firstCall
	followers int
}

// firstCall is a call of unknown size that is under way.
type firstCall struct {
	memory *allowance
	ended  chan struct{}
}

// wait returns once the call has ended, or else with a guess of its size. A call that is slow need not be large, as
// the engine may be busy.
func (f firstCall) wait(ctx context.Context) (size int) {
	for {
		select {
		case <-f.ended:
			return 0
		case <-ctx.Done():
			return 0
		case <-time.After(firstOfItsKind):
			if f.memory.isLarge.Load() {
				return slowCall
			}
		}
	}
}

// measure runs a call with as much memory as it took the last time, and notes how much it takes now.
func (c *callSizes) measure(ctx context.Context, digest uint64, call func() error) error {
	a := allowanceOf(ctx)
	if a == nil {
		return call()
	}
	size, done := c.guess(ctx, digest)
	defer done()
	if err := a.expect(ctx, size); err != nil {
		return err
	}
	before := a.used
	err := call()
	c.note(digest, a.mostWanted-before, err == nil)
	return err
}

// guess lets one of a burst of equal calls go ahead, if their size is not known. The caller must call done when it has ended.
func (c *callSizes) guess(ctx context.Context, digest uint64) (size int, done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	size, isKnown := c.sizes[digest]
	if isKnown || c.followers == mostFollowers {
		return size, func() {}
	}
	first, isUnderWay := c.measuring[digest]
	if !isUnderWay {
		return 0, c.goAhead(digest, allowanceOf(ctx))
	}
	c.followers++
	c.mu.Unlock()
	size = first.wait(ctx)
	c.mu.Lock()
	c.followers--
	return max(size, c.sizes[digest]), func() {}
}

// goAhead is called with the lock held.
func (c *callSizes) goAhead(digest uint64, memory *allowance) (done func()) {
	if c.measuring == nil {
		c.measuring = map[uint64]firstCall{}
	}
	c.measuring[digest] = firstCall{memory, make(chan struct{})}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		close(c.measuring[digest].ended)
		delete(c.measuring, digest)
	}
}

// note takes the size of a call that did not finish as the least that it needs. That tells nothing unless it is large.
func (c *callSizes) note(digest uint64, size int, finished bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !finished && size <= max(ordinaryCall, c.sizes[digest]) {
		return
	}
	if c.sizes == nil || len(c.sizes) >= rememberedCalls {
		c.sizes = map[uint64]int{}
	}
	c.sizes[digest] = size
}
