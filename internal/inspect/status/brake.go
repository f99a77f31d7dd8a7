package status

import (
	"context"
	"errors"

	"tidelta/sql/state"
)

// Brake is what the brake has stopped.
type Brake struct {
	Stores   []BrakedStore `json:"stores"`
	Deferred int64         `json:"deferred"` // ids, once for each store
}

// BrakedStore is a store that is held, or is being weighed.
type BrakedStore struct {
	state.Brake
	// Problem is its line among the report's, if it is held.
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
	for i, brake := range brakes {
		store := BrakedStore{Brake: brake}
		if store.Forced, err = state.IsForced(ctx, p.DB, brake.Store); err != nil {
			return err
		}
		if brake.Harm != nil {
			store.Problem = brake.Harm.Error()
			r.Problems = append(r.Problems, store.Problem)
		}
		r.Brake.Stores[i] = store
	}
	r.Brake.Deferred, err = state.CountDeferred(ctx, p.DB)
	return err
}

// checkBrake returns why stores are held, if any is.
func (p Pipeline) checkBrake(ctx context.Context) error {
	brakes, err := state.Brakes(ctx, p.DB)
	for _, brake := range brakes {
		if brake.Harm != nil {
			err = errors.Join(err, *brake.Harm)
		}
	}
	return err
}
