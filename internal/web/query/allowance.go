package query

import (
	"context"
	"net/http"
	"sync/atomic"
)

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
	// isLarge is set once the call needs the large share. Other calls read it.
	isLarge atomic.Bool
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

// tryTaking takes bytes that the call can do without. It neither waits nor makes the call a large one.
func (a *allowance) tryTaking(bytes int) bool {
	more := max(a.used+bytes-a.held, 0)
	if !a.share.tryGrowing(more, 0) {
		return false
	}
	a.held, a.used = a.held+more, a.used+bytes
	return true
}

// hold raises what the call holds to a total, and moves it to the large share once that is more than an ordinary call's.
func (a *allowance) hold(ctx context.Context, total int) error {
	if total <= a.held {
		return nil
	}
	if a.share == a.budget.large || total <= ordinaryCall {
		given, err := a.share.grow(ctx, total-a.held, max(total, ordinaryCall)-a.held)
		a.held += given
		return err
	}
	a.isLarge.Store(true)
	if err := a.budget.large.enter(ctx, a, total, a.held); err != nil {
		return err
	}
	a.release()
	a.share, a.held = a.budget.large, total
	return nil
}

func (a *allowance) tooLarge() *Refusal {
	const problem = "asks for more than one call can hold in memory: ask for less"
	if a.parameter == "" {
		return &Refusal{Status: http.StatusBadRequest, Message: "the call " + problem}
	}
	return wrong(a.parameter, problem)
}
