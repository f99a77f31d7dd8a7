package leader

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/background"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Schedule runs the leader's periodic loops, and lets `tidelta wait` make them run early.
type Schedule struct {
	DB *sql.DB

	bells sync.Map // maps each state.Loop to its background.Bell
}

// Job returns a job that calls the function `round` repeatedly, pausing for `rest` between calls. A `tidelta wait` request
// ends the pause early, and the argument `asked` is then true.
func (s *Schedule) Job(loop state.Loop, rest time.Duration, round func(ctx context.Context, asked bool) error) background.Job {
	var restEnds time.Time
	turn := func(ctx context.Context) error {
		barrier, err := state.ReadBarrier(ctx, s.DB, loop)
		asked := barrier.Asked > barrier.Answered
		// The job may have been woken for a `tidelta wait` request that it has already answered.
		if err != nil || !asked && time.Now().Before(restEnds) {
			return err
		}
		if err := round(ctx, asked); err != nil {
			return err
		}
		restEnds = time.Now().Add(rest)
		return state.Answer(ctx, s.DB, loop, barrier.Asked)
	}
	return background.Job{Name: string(loop), Turn: turn, Rest: background.Every(rest), Wake: s.Bell(loop)}
}

// Wake wakes loops early. The poller calls it, because the poller's query finds the `tidelta wait` requests for all loops.
func (s *Schedule) Wake(loops ...state.Loop) {
	for _, loop := range loops {
		s.Bell(loop).Ring()
	}
}

// Bell returns the channel that wakes the given loop before its pause is over.
func (s *Schedule) Bell(loop state.Loop) background.Bell {
	bell, _ := s.bells.LoadOrStore(loop, background.NewBell())
	return bell.(background.Bell)
}
