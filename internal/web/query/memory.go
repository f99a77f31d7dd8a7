package query

import (
	"context"
	"errors"
	"net/http"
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
	// queueSize is the most that the calls which wait for one share may hold meanwhile.
	queueSize = 4 << 20
	// slowReaderCheck is how often a call that waits looks for clients that do not take their replies.
	slowReaderCheck = 100 * time.Millisecond
)

var errBusy = errors.New("the calls under way take all the memory that is set aside for them")

// budget shares out memory among calls.
type budget struct{ ordinary, large *share }

func newBudget() *budget {
	return &budget{
		// A shopper would rather wait out a burst than be refused, and a page takes no client long to read.
		ordinary: newShare(ordinaryShare, 2*time.Second, time.Second),
		// A large call is refused soon, and its reply takes time to read.
		large: newShare(largeShare, 500*time.Millisecond, 10*time.Second),
	}
}

// share is memory that calls enter, and then take more of as they go. It lets none enter while it is over half full,
// so that those inside have room to finish.
type share struct {
	capacity int
	wait     time.Duration // the longest that a call waits to enter
	patience time.Duration // how long a client may keep its reply waiting, once others need the memory

	turn  chan struct{} // held by the first call in the queue
	freed chan struct{} // wakes that call

	mu           sync.Mutex
	used, queued int
	members      map[*allowance]*connection
}

func newShare(capacity int, wait, patience time.Duration) *share {
	return &share{
		capacity: capacity, wait: wait, patience: patience,
		turn: make(chan struct{}, 1), freed: make(chan struct{}, 1), members: map[*allowance]*connection{},
	}
}

// enter gives a call its first bytes, in the order of arrival. holding is what the call holds while it waits.
func (s *share) enter(ctx context.Context, a *allowance, bytes, holding int) error {
	if s.tryEntering(a, bytes, false) {
		return nil
	}
	s.dropSlowReaders()
	defer s.enqueue(-holding)
	if s.enqueue(holding) > queueSize {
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
	for !s.tryEntering(a, bytes, true) {
		select {
		case <-s.freed:
		case <-time.After(slowReaderCheck):
			s.dropSlowReaders()
		case <-ctx.Done():
			return errBusy
		}
	}
	return nil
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

func (s *share) tryGrowing(bytes int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used+bytes > s.capacity {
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
	select {
	case s.freed <- struct{}{}:
	default:
	}
}

// dropSlowReaders hangs up on the clients that have used up the share's patience. Their calls then end and leave.
func (s *share) dropSlowReaders() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.members {
		client.dropIfSlow(s.patience)
	}
}

// allowance is one call's part of the budget. A nil one has no limit, and is for code that calls a Service itself.
type allowance struct {
	budget *budget
	client *connection
	share  *share
	// held is what the share has given. It is at least used, and goes back only when the call ends.
	held, used int
	mostWanted int // the most that it has used, or has been refused
	// parameter is the one to blame if the call is too large ever to be answered.
	parameter string
}

// admit waits for a call's turn. The caller must release the allowance.
func (b *budget) admit(ctx context.Context, client *connection) (*allowance, error) {
	request := client.size()
	a := &allowance{budget: b, client: client, share: b.ordinary, held: smallestCall + request, used: smallestCall + request}
	return a, b.ordinary.enter(ctx, a, a.held, request)
}

func (a *allowance) release() { a.share.leave(a, a.held) }

type allowanceKey struct{}

func allowanceOf(ctx context.Context) *allowance {
	a, _ := ctx.Value(allowanceKey{}).(*allowance)
	return a
}

// take asks for bytes that the call is about to use.
func take(ctx context.Context, bytes int) error {
	a := allowanceOf(ctx)
	if a == nil {
		return nil
	}
	a.mostWanted = max(a.mostWanted, a.used+bytes)
	if a.used+bytes > largeShare {
		return a.tooLarge()
	}
	if err := a.hold(ctx, a.used+bytes); err != nil {
		return err
	}
	a.used += bytes
	return nil
}

// giveBack lets the call use bytes again for something else.
func giveBack(ctx context.Context, bytes int) {
	if a := allowanceOf(ctx); a != nil {
		a.used -= bytes
	}
}

// expect takes a guess of what a call will need, and the parameter that makes it so large. A call that looks large waits
// or is refused here, before it has cost the engine anything.
func expect(ctx context.Context, parameter string, bytes int) error {
	a := allowanceOf(ctx)
	if a == nil {
		return nil
	}
	a.parameter = parameter
	return a.expect(ctx, bytes)
}

func (a *allowance) expect(ctx context.Context, bytes int) error {
	if a.used+bytes <= ordinaryCall {
		return nil
	}
	return a.hold(ctx, min(a.used+bytes, largeShare))
}

// hold moves the call to the large share once the ordinary one cannot give it a total.
func (a *allowance) hold(ctx context.Context, total int) error {
	isLarge := a.share == a.budget.large
	switch {
	case total <= a.held:
		return nil
	case (isLarge || total <= ordinaryCall) && a.share.tryGrowing(total-a.held):
	case isLarge:
		a.share.dropSlowReaders()
		return errBusy
	default:
		if err := a.budget.large.enter(ctx, a, total, a.held); err != nil {
			return err
		}
		a.release()
		a.share = a.budget.large
	}
	a.held = total
	return nil
}

func (a *allowance) tooLarge() *Refusal {
	const problem = "asks for more than one call can hold in memory: ask for less"
	if a.parameter == "" {
		return &Refusal{Status: http.StatusBadRequest, Message: "the call " + problem}
	}
	return wrong(a.parameter, problem)
}
