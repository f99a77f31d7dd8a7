package query

import (
	"context"
	"sync"
	"time"
)

const (
	// rememberedCalls bounds the memory of callSizes.
	rememberedCalls = 10_000
	// followerCheck is how often a call that waits for an identical call checks that call's size.
	followerCheck = 500 * time.Millisecond
	// mostFollowers limits the calls that wait for an identical call, since each uses memory while it waits.
	mostFollowers = 24
	// slowCall is the memory assumed for a call if an identical call is large and still running.
	slowCall = largeShare / 3
)

// callSizes remembers how much memory calls took, by the digest of their parameters. The parameters alone do not tell, since
// one id may name a family of thousands.
type callSizes struct {
	mu        sync.Mutex
	sizes     map[uint64]int
	measuring map[uint64]firstCall
	followers int
}

// firstCall is a running call of unknown size. Identical calls wait for it, to learn how much memory they need.
type firstCall struct {
	memory *allowance
	ended  chan struct{}
}

// wait returns 0 once the first call has ended, or slowCall if it turns out to be large. A slow call need not be large, since
// the engine may be busy.
func (f firstCall) wait(ctx context.Context) (size int) {
	for {
		select {
		case <-f.ended:
			return 0
		case <-ctx.Done():
			return 0
		case <-time.After(followerCheck):
			if f.memory.isLarge.Load() {
				return slowCall
			}
		}
	}
}

// measure reserves the memory that an identical call took last time, runs the call, and records its size.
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

// guess returns a call's expected size. If that is unknown, identical calls wait for the first to end. The caller must call
// done when its call ends.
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

// goAhead must be called with c.mu locked.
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

// note records a call's size. An unfinished call's size is only a lower bound, so it is recorded only if large.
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
