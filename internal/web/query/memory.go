package query

import (
	"context"
	"errors"
	"sync"
	"time"
)

// The process stays under 256 MB because everything that grows with the load has a fixed share of memory. The shares add up
// to a little over HeapLimit, since the sizes counted against them are overestimates.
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

	// ordinaryCall has room for a page of a hundred rows with its facets.
	ordinaryCall = 4 << 20
	// smallestCall is the memory of a call that has not read anything yet.
	smallestCall = 256 << 10
	// finishingRoom is the last part of a share. A call that reaches it must take all that it may still need at once. If calls
	// took this part in steps, they could deadlock, each waiting for memory that another call has.
	finishingRoom = 2 * ordinaryCall
	// queueSize limits the memory of the calls that wait to enter a share. It is part of connectionsShare.
	queueSize = 24 << 20
	// largeQueueSize replaces queueSize for calls larger than smallRequest, so that they cannot fill the queue.
	largeQueueSize = 4 << 20
	// smallRequest is more memory than a shopper's request needs.
	smallRequest = 64 << 10
	// slowReaderCheck is how often a waiting call looks for clients that are slow to read their replies.
	slowReaderCheck = 100 * time.Millisecond

	largeWait        = 500 * time.Millisecond // a large call is refused soon, while a shopper's call waits out a burst
	ordinaryPatience = time.Second            // every client reads a page quickly
	largePatience    = 10 * time.Second       // a large reply takes time to read
)

var errBusy = errors.New("the calls under way take all the memory that is set aside for them")

type budget struct{ ordinary, large *share }

func newBudget() *budget {
	return &budget{newShare(ordinaryShare, callTimeout, ordinaryPatience), newShare(largeShare, largeWait, largePatience)}
}

// share is a pool of memory that calls enter and then draw on. No call enters while the share is over half full, so that the
// calls inside have room to finish.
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

// grow grants more bytes to a call in the share, and returns how many. If bytes would reach into finishingRoom, it grants
// toFinish instead. A growing call goes before the queued calls, since they need half the share free.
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

// await calls try whenever memory is freed, until try succeeds or the context ends.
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

// enqueue adds to the memory of the queued calls, and returns the previous total.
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

// dropSlowReaders disconnects the clients that have used up the share's patience, so that their calls leave.
func (s *share) dropSlowReaders() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.members {
		client.dropIfSlow(s.patience)
	}
}
