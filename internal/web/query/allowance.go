package query

import (
	"context"
	"net/http"
	"sync/atomic"
)

// An allowance tracks the memory of one Query API request (a "call"). The console's searches have no allowance, and so no limit.
type allowance struct {
	budget     *budget
	client     *connection
	share      *share
	granted    int // bytes reserved for this request until it ends
	used       int
	mostWanted int         // the most bytes that the request has needed at once, granted or not
	parameter  string      // the URL parameter that the error blames if the request needs too much memory
	isLarge    atomic.Bool // true once the request outgrows the ordinaryCall limit; identical requests poll this flag
}

// admit waits until there is memory for a new HTTP request, and reserves it. The caller must release the allowance.
func (b *budget) admit(ctx context.Context, client *connection) (*allowance, error) {
	request := client.size()
	a := &allowance{budget: b, client: client, share: b.ordinary, granted: smallestCall + request, used: smallestCall + request}
	return a, b.ordinary.enter(ctx, a, a.granted, request)
}

func (a *allowance) release() { a.share.leave(a, a.granted) }

type allowanceKey struct{}

func allowanceOf(ctx context.Context) *allowance {
	a, _ := ctx.Value(allowanceKey{}).(*allowance)
	return a
}

// take reserves memory that the current request is about to use. It waits if not enough is free.
func take(ctx context.Context, bytes int) error {
	a := allowanceOf(ctx)
	if a == nil {
		return nil
	}
	a.mostWanted = max(a.mostWanted, a.used+bytes)
	if a.used+bytes > largeShare {
		return a.tooLarge()
	}
	if err := a.growTo(ctx, a.used+bytes); err != nil {
		return err
	}
	a.used += bytes
	return nil
}

// giveBack marks memory as unused, so that the same request can use it again. It stays reserved until the request ends.
func giveBack(ctx context.Context, bytes int) {
	if a := allowanceOf(ctx); a != nil {
		a.used -= bytes
	}
}

// expect reserves a request's estimated memory, so that a large request waits, or is refused, before it queries the engine.
// `parameter` is the URL parameter to blame if the request needs too much.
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
	return a.growTo(ctx, min(a.used+bytes, largeShare))
}

// tryTaking reserves memory only if it is free right now. It is for optional work such as compression.
func (a *allowance) tryTaking(bytes int) bool {
	more := max(a.used+bytes-a.granted, 0)
	if !a.share.tryGrowing(more, 0) {
		return false
	}
	a.granted, a.used = a.granted+more, a.used+bytes
	return true
}

// growTo raises the request's reserved memory to `total` bytes. If that exceeds the ordinaryCall limit, the request moves to
// the memory pool for large requests.
func (a *allowance) growTo(ctx context.Context, total int) error {
	if total <= a.granted {
		return nil
	}
	if a.share == a.budget.large || total <= ordinaryCall {
		given, err := a.share.grow(ctx, total-a.granted, max(total, ordinaryCall)-a.granted)
		a.granted += given
		return err
	}
	a.isLarge.Store(true)
	if err := a.budget.large.enter(ctx, a, total, a.granted); err != nil {
		return err
	}
	a.release()
	a.share, a.granted = a.budget.large, total
	return nil
}

func (a *allowance) tooLarge() *Refusal {
	const problem = "asks for more than one call can hold in memory: ask for less"
	if a.parameter == "" {
		return &Refusal{Status: http.StatusBadRequest, Message: "the call " + problem}
	}
	return invalid(a.parameter, problem)
}
