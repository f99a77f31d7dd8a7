package query

import (
	"context"
	"errors"
	"sync"
	"time"
)

// The process stays under 256 MB because all that grows with its callers has a share of that. The shares add up to
// a little over HeapLimit, since what is taken from them is counted generously.
const (
	// HeapLimit is for the garbage collector. The rest of the 256 MB is for the program's code.
	HeapLimit = 184 << 20

	// ordinaryShare is for the calls that take no more than ordinaryCall. No large call can use it.
	ordinaryShare = 40 << 20
	// largeShare is for all other calls, and is the most that one can take.
	largeShare = 96 << 20
	// connectionsShare is for open connections and the requests that they have sent.
	connectionsShare = 32 << 20
	// contractsShare is for cached contracts. It has room for one with the largest filter.
	contractsShare = 32 << 20

	// ordinaryCall has room for a page of a hundred rows with its facets.
	ordinaryCall = 4 << 20
	// smallestCall is what a call takes before it has read anything.
	smallestCall = 256 << 10
	// finishingRoom is the end of the ordinary share, from which a call takes all that it can come to need or nothing.
	// If calls took it in steps, each could end up waiting for memory that the others hold.
	finishingRoom = 2 * ordinaryCall
	// queueSize is the most that the calls which wait for one share may hold meanwhile. It is part of connectionsShare.
	queueSize = 24 << 20
	// largeQueueSize is the part of a queue that is open to calls which hold more than smallRequest.
	largeQueueSize = 4 << 20
	// smallRequest is more than a shopper's request holds.
	smallRequest = 64 << 10
	// slowReaderCheck is how often a call that waits looks for clients that do not take their replies.
	slowReaderCheck = 100 * time.Millisecond
)

var errBusy = errors.New("the calls under way take all the memory that is set aside for them")

// budget shares out memory among calls.
type budget struct{ ordinary, large *share }

func newBudget() *budget {
	return &budget{
		// A shopper would rather wait out a burst than be refused, and a page takes no client long to read.
		ordinary: newShare(ordinaryShare, callTimeout, time.Second),
		// A large call is refused soon, and its reply takes time to read.
		large: newShare(largeShare, 500*time.Millisecond, 10*time.Second),
	}
}

// share is memory that calls enter, and then take more of as they go. It lets none enter while it is over half full,
// so that those inside have room to finish.
type share struct {
	capacity int
	wait     time.Duration // the longest that a call waits for memory at a time
	patience time.Duration // how long a client may keep its reply waiting, once others need the memory

	turn chan struct{} // held by the first call in the queue to enter

	mu           sync.Mutex
	used, queued int
	members      map[*allowance]*connection
	freed        chan struct{} // is closed and replaced whenever a call leaves
}

func newShare(capacity int, wait, patience time.Duration) *share {
	return &share{
		capacity: capacity, wait: wait, patience: patience,
		turn: make(chan struct{}, 1), freed: make(chan struct{}), members: map[*allowance]*connection{},
	}
}

// enter gives a call its first bytes, in the order of arrival. holding is what the call holds while it waits.
func (s *share) enter(ctx context.Context, a *allowance, bytes, holding int) error {
	if s.tryEntering(a, bytes, false) {
		return nil
	}
	s.dropSlowReaders()
	defer s.enqueue(-holding)
	room := queueSize
	if holding > smallRequest {
		room = largeQueueSize
	}
	if s.enqueue(holding) > room {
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

// grow gives more to a call that is inside, and returns how much. If bytes would reach into finishingRoom, it gives
// toFinish instead. The call comes before those that wait to enter, as they need half the share free.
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

// await tries again whenever memory is freed, until the context ends.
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

// enqueue returns what the calls before this one hold.
func (s *share) enqueue(holding int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued += holding
	return s.queued - holding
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

// dropSlowReaders hangs up on the clients that have used up the share's patience. Their calls then end and leave.
func (s *share) dropSlowReaders() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.members {
		client.dropIfSlow(s.patience)
	}
}
