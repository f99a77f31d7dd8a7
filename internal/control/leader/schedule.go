package leader

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Schedule runs the leader's loops: each after a rest, and at once when `wait` asks for a round.
type Schedule struct {
	DB      *sql.DB
	Retries *retry.Tracker

	wakeUps sync.Map // a channel for each state.Loop
}

// Repeat runs a loop's round at once, then after each rest and each Wake, until ctx ends or a
// round fails fatally. round is told whether `wait` has asked for it.
func (s *Schedule) Repeat(ctx context.Context, loop state.Loop, rest time.Duration, round func(asked bool) error) error {
	var next time.Time
	for {
		err := s.Retries.Until(ctx, string(loop), func() error {
			barrier, err := state.ReadBarrier(ctx, s.DB, loop)
			asked := barrier.Asked > barrier.Answered
			if err != nil || !asked && time.Now().Before(next) {
				return err
			}
			if err := round(asked); err != nil {
				return err
			}
			next = time.Now().Add(rest)
			return state.Answer(ctx, s.DB, loop, barrier.Asked)
		})
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.Woken(loop):
		case <-time.After(time.Until(next)):
		}
	}
}

// Wake ends the rest of some loops. The poller's one query finds what is asked of the others, and wakes them.
func (s *Schedule) Wake(loops ...state.Loop) {
	for _, loop := range loops {
		select {
		case s.wakeUp(loop) <- struct{}{}:
		default:
		}
	}
}

// Woken receives after a Wake of the loop.
func (s *Schedule) Woken(loop state.Loop) <-chan struct{} { return s.wakeUp(loop) }

func (s *Schedule) wakeUp(loop state.Loop) chan struct{} {
	channel, _ := s.wakeUps.LoadOrStore(loop, make(chan struct{}, 1))
	return channel.(chan struct{})
}
