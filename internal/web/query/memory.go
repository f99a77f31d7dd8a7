package query

import (
	"context"
	"errors"
	"sync"
	"time"
)

// The process stays under 256 MB because everything that grows with the load draws on a fixed pool of memory, called a share.
// The shares add up to a little over HeapLimit, since sizes are overestimated. They do not bound the engine's memory.
const (
	// HeapLimit is the garbage collector's limit. The rest of the 256 MB is for the program's code.
	HeapLimit = 184 << 20

	// ordinaryShare is only for calls of up to ordinaryCall bytes, so that large calls cannot shut out shoppers.
	ordinaryShare = 40 << 20
	// largeShare is for all larger calls, and is the most memory that one call can take.
	largeShare = 96 << 20
	// connectionsShare is for open connections and the requests that they have sent.
	connectionsShare = 32 << 20
	// contractsShare is for cached contracts. It fits a contract with the largest supported filter.
	contractsShare = 32 << 20

	// ordinaryCall fits a page of a hundred results with its facets.
	ordinaryCall = 4 << 20
	// smallestCall is the memory of a call that has not read anything yet.
	smallestCall = 256 << 10
	// finishingRoom is a share's reserve. A call that needs the reserve must take at once all that it may still need. Otherwise
	// calls could deadlock, each waiting for memory that another has.
	finishingRoom = 2 * ordinaryCall
	// queueSize limits the memory of the calls that wait to enter a share. It is part of connectionsShare.
	queueSize = 24 << 20
	// largeQueueSize is the lower limit of the queue for requests over smallRequest, so that they cannot fill it.
	largeQueueSize = 4 << 20
	// smallRequest is more memory than a shopper's request needs.
	smallRequest = 64 << 10
	// slowReaderCheck is how often a waiting call looks for clients that are slow to read their replies.
	slowReaderCheck = 100 * time.Millisecond

	largeWait        = 500 * time.Millisecond // how long a large call waits for memory before it gets 503
	ordinaryPatience = time.Second            // time enough for a client to read an ordinary reply
	largePatience    = 10 * time.Second       // time enough for a client to read a large reply
)

var errBusy = errors.New("the calls under way take all the memory that is set aside for them")

type budget struct{ ordinary, large *share }

func newBudget() *budget {
	return &budget{newShare(ordinaryShare, callTimeout, ordinaryPatience), newShare(largeShare, largeWait, largePatience)}
}

// share is a pool of memory for calls. It admits no new call while over half full, so that running calls can finish.
type share struct {
	capacity int
	wait     time.Duration // the longest that a call waits for memory at a time
	patience time.Duration // how long a client may take to read its reply while other calls need the memory

	turn chan struct{} // a lock that the first call in the queue holds

	mu           sync.Mutex
	used, queued int
	members      map[*allowance]*connection
	freed        chan struct{} // closed and replaced whenever a call leaves
}

func newShare(capacity int, wait, patience time.Duration) *share {
	return &share{
		capacity: capacity, wait: wait, patience: patience,
		turn: make(chan struct{}, 1), freed: make(chan struct{}), members: map[*allowance]*connection{},
	}
}

// enter grants a call its first bytes, in order of arrival. queueCost is the memory that the call uses while it waits.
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

// grow grants a running call more memory, and returns how much: bytes, or toFinish if only the reserve (finishingRoom) is left.
// Running calls go before queued calls.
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

// enqueue returns the memory that was queued before this call.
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

// dropSlowReaders frees memory by disconnecting the clients that have been reading a reply for longer than s.patience.
func (s *share) dropSlowReaders() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.members {
		client.dropIfSlow(s.patience)
	}
}
