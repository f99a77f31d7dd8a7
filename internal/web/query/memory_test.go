package query

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// callTaking simulates a request that reserves memory in several steps. Before each step it sleeps, as if querying the engine.
func callTaking(ctx context.Context, b *budget, steps ...int) error {
	a, err := b.admit(ctx, nil)
	if err != nil {
		return err
	}
	defer a.release()
	ctx = context.WithValue(ctx, allowanceKey{}, a)
	for _, bytes := range steps {
		time.Sleep(20 * time.Millisecond)
		if err := take(ctx, bytes); err != nil {
			return err
		}
	}
	time.Sleep(20 * time.Millisecond)
	return nil
}

func TestABurstOfOrdinaryCallsIsServedInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget()
		expectAllServed(t, 200, func() error { return callTaking(t.Context(), b, 20<<10, 2<<20) })
		if b.ordinary.used != 0 || b.ordinary.queued != 0 || len(b.ordinary.members) != 0 {
			t.Errorf("%d bytes are still used, and %d queued", b.ordinary.used, b.ordinary.queued)
		}
	})
}

func TestLargeCallsLeaveOrdinaryOnesTheirShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget()
		largest, _ := b.admit(t.Context(), nil)
		if err := largest.expect(t.Context(), largeShare); err != nil {
			t.Fatal(err)
		}
		if err := callTaking(t.Context(), b, ordinaryCall); !errors.Is(err, errBusy) {
			t.Errorf("another large call gives %v", err)
		}
		if err := callTaking(t.Context(), b, ordinaryCall/2); err != nil {
			t.Errorf("an ordinary call gives %v", err)
		}
		largest.release()
		if _, isFinal := errors.AsType[*Refusal](callTaking(t.Context(), b, largeShare/2, largeShare/2)); !isFinal {
			t.Error("a call that is larger than the share is not refused for good")
		}
		if b.large.used != 0 || b.ordinary.used != 0 {
			t.Errorf("%d and %d bytes are still used", b.large.used, b.ordinary.used)
		}
	})
}

func TestOrdinaryCallsThatGrowInStepsDoNotWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget()
		expectAllServed(t, 300, func() error { return callTaking(t.Context(), b, 200<<10, 200<<10, 400<<10, 800<<10) })
	})
}

func TestABurstOfOrdinaryCallsWaitsOutASlowEngine(t *testing.T) {
	for name, digest := range map[string]func() uint64{"equal calls": func() uint64 { return 1 }, "different calls": rand.Uint64} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b, sizes := newBudget(), &callSizes{}
				expectAllServed(t, 800, func() error {
					a, err := b.admit(t.Context(), &connection{all: &connections{}, used: idleConnection + 4<<10})
					if err != nil {
						return err
					}
					defer a.release()
					return sizes.measure(context.WithValue(t.Context(), allowanceKey{}, a), digest(), func() error {
						time.Sleep(700 * time.Millisecond)
						return nil
					})
				})
			})
		})
	}
}

func expectAllServed(t *testing.T, count int, call func() error) {
	t.Helper()
	var calls sync.WaitGroup
	var refused atomic.Int32
	for range count {
		calls.Go(func() {
			if call() != nil {
				refused.Add(1)
			}
		})
	}
	calls.Wait()
	if refused.Load() > 0 {
		t.Errorf("%d of %d calls are refused", refused.Load(), count)
	}
}
