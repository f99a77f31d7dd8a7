package leader

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/background"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Schedule lets `wait` trigger the leader's loops.
type Schedule struct {
	DB *sql.DB

	bells sync.Map // has a background.Bell for each state.Loop
}

// Job returns a job that calls round after each rest, and at once when `wait` asks.
func (s *Schedule) Job(loop state.Loop, rest time.Duration, round func(ctx context.Context, asked bool) error) background.Job {
	var restEnds time.Time
	turn := func(ctx context.Context) error {
		barrier, err := state.ReadBarrier(ctx, s.DB, loop)
		asked := barrier.Asked > barrier.Answered
		// The bell may have rung for a request that is already answered.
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

// Wake ends the loops' rests. The poller calls it, since one query finds the requests of `wait` for every loop.
func (s *Schedule) Wake(loops ...state.Loop) {
	for _, loop := range loops {
		s.Bell(loop).Ring()
	}
}

// Bell returns the bell that ends a loop's rest.
func (s *Schedule) Bell(loop state.Loop) background.Bell {
	bell, _ := s.bells.LoadOrStore(loop, background.NewBell())
	return bell.(background.Bell)
}
