package console

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/background"
)

const readTimeout = 30 * time.Second // equals the browser's timeout in web/server.js

// keepFor is how long a result is cached. The slower the read was, the longer it is cached, to spare the database.
var keepFor = background.Rest{Least: time.Second, Factor: 4, Most: 10 * time.Second}

// An aged value is sent with its age instead of a timestamp, so that the page can detect stale data even if its clock is wrong.
type aged[T any] struct {
	Value T     `json:"value"`
	Age   int64 `json:"age_ms"`
}

// A shared value caches the result of one read, so that all open browser tabs can use it.
type shared[T any] struct {
	mu     sync.Mutex
	latest *reading[T]
}

type reading[T any] struct {
	done           chan struct{} // closed once value, err and expires are set
	value          T
	err            error
	began, expires time.Time
}

func (s *shared[T]) get(ctx context.Context, read func(context.Context) (T, error)) (aged[T], error) {
	s.mu.Lock()
	if s.latest == nil || s.latest.expired() {
		s.latest = &reading[T]{done: make(chan struct{}), began: time.Now()}
		// The read must outlive this request, because other browser tabs may be waiting for the same result.
		go s.latest.fill(context.WithoutCancel(ctx), read)
	}
	r := s.latest
	s.mu.Unlock()

	select {
	case <-r.done:
		return aged[T]{r.value, time.Since(r.began).Milliseconds()}, r.err
	case <-ctx.Done():
		return aged[T]{}, ctx.Err()
	}
}

func (r *reading[T]) fill(ctx context.Context, read func(context.Context) (T, error)) {
	defer close(r.done)
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	r.value, r.err = read(ctx)
	r.expires = time.Now().Add(keepFor.After(time.Since(r.began)))
}

func (r *reading[T]) expired() bool {
	select {
	case <-r.done:
		return !time.Now().Before(r.expires)
	default:
		return false
	}
}
