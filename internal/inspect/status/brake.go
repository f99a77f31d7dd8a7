package status

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tidelta/sql/state"
)

// longLoad is how long harm may be deferred before that is a problem.
const longLoad = 6 * time.Minute

// Brake is what the brake has stopped.
type Brake struct {
	Stores   []BrakedStore `json:"stores"`
	Deferred int64         `json:"deferred"` // ids whose writes wait, counted once in each store
}

// BrakedStore is a store that the brake holds, or is still checking for harm.
type BrakedStore struct {
	state.Brake
	// Problem repeats the store's line in Report.Problems, if it is held.
	Problem string `json:"problem,omitempty"`
	// Forced is set once a person has told it to go on, until the rebuild has ended.
	Forced bool `json:"forced"`
}

func (p Pipeline) readBrake(ctx context.Context, r *Report) error {
	brakes, err := state.Brakes(ctx, p.DB)
	if err != nil {
		return err
	}
	r.Brake.Stores = make([]BrakedStore, len(brakes))
	for i, stopped := range brakes {
		store := BrakedStore{Brake: stopped}
		if store.Forced, err = state.IsForced(ctx, p.DB, stopped.Store); err != nil {
			return err
		}
		if stopped.Harm != nil {
			store.Problem = stopped.Harm.Error()
			r.Problems = append(r.Problems, store.Problem)
		} else if age := stopped.Now.Sub(stopped.Since); age > longLoad {
			r.Problems = append(r.Problems, fmt.Sprintf("a load has been harming store %d for %s, and the brake defers that harm until it ends",
				stopped.Store, age.Round(time.Minute)))
		}
		r.Brake.Stores[i] = store
	}
	r.Brake.Deferred, err = state.CountDeferred(ctx, p.DB)
	return err
}

// awaitBrake returns why stores are held, if any is. The brake may have let go of one since CatchUp passed
// over it, and what it held is then waited for.
func (p Pipeline) awaitBrake(ctx context.Context) error {
	caughtUp, err := p.DB.Now(ctx)
	if err != nil {
		return err
	}
	for {
		work, err := state.OutstandingAtBrake(ctx, p.DB, caughtUp)
		if err != nil || !work.Holds && !work.Pending {
			return err
		}
		if err := p.checkBrake(ctx); err != nil {
			return err
		}
		if err := p.CatchUp(ctx); err != nil {
			return err
		}
	}
}

// checkBrake returns why stores are held, if any is.
func (p Pipeline) checkBrake(ctx context.Context) error {
	brakes, err := state.Brakes(ctx, p.DB)
	for _, stopped := range brakes {
		if stopped.Harm != nil {
			err = errors.Join(err, *stopped.Harm)
		}
	}
	return err
}
