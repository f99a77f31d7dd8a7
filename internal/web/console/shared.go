package console

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/background"
)

const readTimeout = 30 * time.Second // equals the browser's timeout in web/server.js

// keepFor is how long a result is cached. It grows with the time that the read took, to spare the database.
var keepFor = background.Rest{Least: time.Second, Factor: 4, Most: 10 * time.Second}

// aged lets the page detect stale data even if the browser's clock is wrong.
type aged[T any] struct {
	Value T     `json:"value"`
	Age   int64 `json:"age_ms"`
}

// shared caches the result of one read for all open browser tabs.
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
		go s.latest.fill(context.WithoutCancel(ctx), read) // other tabs may still wait after this caller has gone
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
