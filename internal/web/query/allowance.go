package query

import (
	"context"
	"net/http"
	"sync/atomic"
)

// allowance tracks the memory of one HTTP call. Calls from the console have no allowance, and no limit.
type allowance struct {
	budget     *budget
	client     *connection
	share      *share
	granted    int // bytes reserved until the call ends
	used       int
	mostWanted int         // the peak of used, including bytes that were refused
	parameter  string      // the parameter to name if the call is too large
	isLarge    atomic.Bool // set once the call exceeds ordinaryCall; read by other calls
}

// admit waits until there is memory for a new call. The caller must release the allowance.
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

// take reserves memory that the call is about to use, and waits if none is free.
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

// giveBack lets the call reuse memory that it has finished with.
func giveBack(ctx context.Context, bytes int) {
	if a := allowanceOf(ctx); a != nil {
		a.used -= bytes
	}
}

// expect reserves an estimate of a call's memory, so that a large call waits or is refused before it costs the engine
// anything. parameter names what makes the call large.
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

// tryTaking reserves optional memory if it is free, and never waits.
func (a *allowance) tryTaking(bytes int) bool {
	more := max(a.used+bytes-a.granted, 0)
	if !a.share.tryGrowing(more, 0) {
		return false
	}
	a.granted, a.used = a.granted+more, a.used+bytes
	return true
}

// growTo reserves total bytes for the call. Above ordinaryCall, the call moves to the large share.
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
