package query

import (
	"context"
	"errors"
	"sync"
	"time"
)

// The Query API process stays under 256 MB. All memory that grows with the load comes from fixed-size pools, called shares.
// The shares add up to a little more than HeapLimit, which is safe because memory use is overestimated. They do not limit
// the search engine's memory.
const (
	// HeapLimit is the Go runtime's memory limit. It leaves room for the program's code within a total of 256 MB.
	HeapLimit = 184 << 20

	ordinaryShare    = 40 << 20 // for requests of at most ordinaryCall bytes, so that larger requests cannot starve shoppers
	largeShare       = 96 << 20 // for larger requests; no single request may exceed it
	connectionsShare = 32 << 20 // for open connections and the request bytes read from them
	contractsShare   = 32 << 20 // for cached contracts; fits a contract with the largest supported catalog filter

	ordinaryCall = 4 << 20   // a request that uses more memory is large; this fits a hundred results with their facets
	smallestCall = 256 << 10 // reserved for every request at its start, before it reads from the engine
	// finishingRoom is the memory that each pool keeps in reserve. A request may use the reserve only by taking, in one step, all
	// the memory that it could still need. Otherwise requests could deadlock, each waiting for memory that another has.
	finishingRoom  = 2 * ordinaryCall
	queueSize      = 24 << 20 // limits the memory of requests that queue for a pool; part of connectionsShare
	largeQueueSize = 4 << 20  // the lower queue limit for requests larger than smallRequest, so that they cannot fill the queue
	smallRequest   = 64 << 10 // the most memory needed to receive a normal shopper's HTTP request

	slowReaderCheck  = 100 * time.Millisecond // how often a waiting request looks for slow clients to disconnect
	largeWait        = 500 * time.Millisecond // how long a large request waits for memory before it fails with 503
	ordinaryPatience = time.Second            // how long a client may take to read a normal reply when memory is short
	largePatience    = 10 * time.Second       // how long a client may take to read a large reply when memory is short
)

var errBusy = errors.New("the calls under way take all the memory that is set aside for them")

type budget struct{ ordinary, large *share }

func newBudget() *budget {
	return &budget{newShare(ordinaryShare, callTimeout, ordinaryPatience), newShare(largeShare, largeWait, largePatience)}
}

// share is a pool of memory. While it is over half full it admits no new request, so that running requests have room to finish.
type share struct {
	capacity int
	wait     time.Duration // the timeout of each wait for memory
	patience time.Duration // how long a client may take to read its reply while other requests wait for memory

	turn chan struct{} // a lock, taken by the request at the head of the queue

	mu           sync.Mutex
	used, queued int
	members      map[*allowance]*connection
	freed        chan struct{} // closed and replaced whenever a request frees its memory, to wake the waiters
}

func newShare(capacity int, wait, patience time.Duration) *share {
	return &share{
		capacity: capacity, wait: wait, patience: patience,
		turn: make(chan struct{}, 1), freed: make(chan struct{}), members: map[*allowance]*connection{},
	}
}

// enter admits a request to the pool and reserves `bytes` of memory for it. If memory is short, requests queue in order of arrival.
// queueCost is the memory that the request uses while it waits.
func (s *share) enter(ctx context.Context, a *allowance, bytes, queueCost int) error {
	if s.tryEntering(a, bytes, false) {
		return nil
	}
	s.dropSlowReaders()
	defer s.enqueue(-queueCost)
	room := queueSize
	if queueCost > smallRequest {
		room = largeQueueSize
	}
	if s.enqueue(queueCost) > room {
		return errBusy
	}
	ctx, cancel := context.WithTimeout(ctx, s.wait)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return errBusy
	}
	return s.await(ctx, func() bool { return s.tryEntering(a, bytes, true) })
}

// grow reserves more memory for a running request, and returns how much it reserved. It first tries to reserve `bytes`.
// If that would use the pool's reserve (see finishingRoom), it reserves `toFinish` instead, which is all the memory that
// the request could still need. Running requests get memory before queued ones.
func (s *share) grow(ctx context.Context, bytes, toFinish int) (given int, err error) {
	try := func() bool {
		if s.tryGrowing(bytes, finishingRoom) {
			given = bytes
		} else if s.tryGrowing(toFinish, 0) {
			given = toFinish
		}
		return given > 0
	}
	if !try() {
		ctx, cancel := context.WithTimeout(ctx, s.wait)
		defer cancel()
		err = s.await(ctx, try)
	}
	return given, err
}

func (s *share) await(ctx context.Context, try func() bool) error {
	for {
		s.mu.Lock()
		freed := s.freed
		s.mu.Unlock()
		if try() {
			return nil
		}
		select {
		case <-freed:
		case <-time.After(slowReaderCheck):
			s.dropSlowReaders()
		case <-ctx.Done():
			return errBusy
		}
	}
}

// enqueue adds queueCost to the memory of the waiting requests, and returns the previous total.
func (s *share) enqueue(queueCost int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued += queueCost
	return s.queued - queueCost
}

func (s *share) tryEntering(a *allowance, bytes int, hasTurn bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queued > 0 && !hasTurn || s.used > s.capacity/2 || s.used+bytes > s.capacity {
		return false
	}
	s.used += bytes
	s.members[a] = a.client
	return true
}

func (s *share) tryGrowing(bytes, leaving int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used+bytes+leaving > s.capacity {
		return false
	}
	s.used += bytes
	return true
}

func (s *share) leave(a *allowance, bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used -= bytes
	delete(s.members, a)
	close(s.freed)
	s.freed = make(chan struct{})
}

func (s *share) dropSlowReaders() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.members {
		client.dropIfSlow(s.patience)
	}
}
