package query

import (
	"context"
	"sync"
	"time"
)

const (
	rememberedCalls = 10_000                 // the most entries in callSizes, which bounds its own memory
	followerCheck   = 500 * time.Millisecond // how often an API call checks the memory use of the identical call that it waits for
	mostFollowers   = 24                     // the most API calls that may wait for identical calls; each uses memory
	slowCall        = largeShare / 3         // the bytes that a call reserves if an identical, running call already uses much memory
)

// callSizes remembers how much memory each API call used, keyed by a hash of the call's parameters. The memory cannot be
// estimated from the parameters, because a single id may be a product with thousands of items.
type callSizes struct {
	mu        sync.Mutex
	sizes     map[uint64]int
	measuring map[uint64]firstCall
	followers int
}

// firstCall is a running API call whose memory use is not known yet. Identical calls wait for it, to learn how much they need.
type firstCall struct {
	memory *allowance
	ended  chan struct{}
}

// wait blocks until the first call ends, and returns 0. If the first call is using much memory, wait stops early and returns
// slowCall, the number of bytes to reserve. A call that is merely slow does not stop the wait, since the engine may just be busy.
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

// measure reserves as much memory as an identical API call used last time, runs the call, and records how much it used.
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

// guess returns an API call's expected memory. If that is unknown and an identical call is running, it first waits for that call.
// The caller must call done when its own call ends.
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

// goAhead registers a firstCall, which identical calls will wait for. The caller must have locked c.mu.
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

// note records an API call's memory use. A call that failed may have needed more than `size`, so its size is recorded only
// if it exceeds both ordinaryCall and the size already recorded.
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
