package query

import (
	"context"
	"sync"
)

// rememberedCalls is the most large calls whose size is kept.
const rememberedCalls = 10_000

// largeCalls remembers how much memory the large calls took, by a digest of their parameters. One id may name a
// family of thousands, and nothing else tells that before the engine has done the work.
type largeCalls struct {
	mu    sync.Mutex
	sizes map[uint64]int
}

// measure runs a call with as much memory as it took the last time, and notes how much it takes now.
func (l *largeCalls) measure(ctx context.Context, digest uint64, call func() error) error {
	a := allowanceOf(ctx)
	if a == nil {
		return call()
	}
	if err := a.expect(ctx, l.sizeOf(digest)); err != nil {
		return err
	}
	before := a.used
	err := call()
	l.note(digest, a.mostWanted-before, err == nil)
	return err
}

func (l *largeCalls) sizeOf(digest uint64) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sizes[digest]
}

// note takes the size of a call that did not finish as the least that it needs.
func (l *largeCalls) note(digest uint64, size int, finished bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !finished {
		size = max(size, l.sizes[digest])
	}
	if size <= ordinaryCall {
		delete(l.sizes, digest)
		return
	}
	if l.sizes == nil || len(l.sizes) >= rememberedCalls {
		l.sizes = map[uint64]int{}
	}
	l.sizes[digest] = size
}
