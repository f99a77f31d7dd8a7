package status

import (
	"context"
	"errors"

	"tidelta/sql/state"
)

// Brake is what the brake has stopped.
type Brake struct {
	Stores   []state.Brake `json:"stores"`
	Deferred int64         `json:"deferred"` // ids, once for each store
}

func (p Pipeline) readBrake(ctx context.Context, r *Report) (err error) {
	if r.Brake.Stores, err = state.Brakes(ctx, p.DB); err != nil {
		return err
	}
	for _, brake := range r.Brake.Stores {
		if brake.Harm != nil {
			r.Problems = append(r.Problems, brake.Harm.Error())
		}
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
