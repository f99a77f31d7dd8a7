package leader

import (
	"context"
	"sync"
	"time"

	"tidelta/internal/background"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Schedule makes background jobs of the loops that `wait` can ask for a round.
type Schedule struct {
	DB *sql.DB

	bells sync.Map // has a background.Bell for each state.Loop
}

// Job returns a job that makes a round of the loop after each rest, and at once when `wait` asks for a round.
func (s *Schedule) Job(loop state.Loop, rest time.Duration, round func(ctx context.Context, asked bool) error) background.Job {
	var restEnds time.Time
	turn := func(ctx context.Context) error {
		barrier, err := state.ReadBarrier(ctx, s.DB, loop)
		asked := barrier.Asked > barrier.Answered
		// The bell may have rung for a request that the last round has answered.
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

// Wake rings the bells of the loops. The poller calls Wake, since its one query finds the requests for every loop.
func (s *Schedule) Wake(loops ...state.Loop) {
	for _, loop := range loops {
		s.Bell(loop).Ring()
	}
}

// Bell returns the bell that rings when the loop has been asked for a round.
func (s *Schedule) Bell(loop state.Loop) background.Bell {
	bell, _ := s.bells.LoadOrStore(loop, background.NewBell())
	return bell.(background.Bell)
}
