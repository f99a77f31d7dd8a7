package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidelta/sql/state"
)

// Brake is what the brake holds, and the harm that it has found.
type Brake struct {
	Stores   []HeldStore         `json:"stores"`
	Withheld int64               `json:"deferred"` // ids whose writes wait, counted once in each store
	Harmed   []state.HarmedShare `json:"harmed"`   // held or not, the worst first
}

// HeldStore is a store that the brake holds.
type HeldStore struct {
	state.Hold
	// Problem repeats the store's line in Report.Problems.
	Problem string `json:"problem"`
	// Forced is set while a run that a person has forced is on its way to end the hold.
	Forced bool `json:"forced"`
}

func (p Pipeline) readBrake(ctx context.Context, r *Report) error {
	holds, err := state.Holds(ctx, p.DB)
	if err != nil {
		return err
	}
	r.Brake.Stores = make([]HeldStore, len(holds))
	for i, hold := range holds {
		store := HeldStore{Hold: hold, Problem: hold.Harm.Error()}
		if store.Forced, err = state.IsForced(ctx, p.DB, hold.Store); err != nil {
			return err
		}
		if store.Forced {
			store.Problem = fmt.Sprintf("the brake holds store %d until the run that was forced has ended", hold.Store)
		}
		r.Brake.Stores[i], r.Problems = store, append(r.Problems, store.Problem)
	}
	if r.Brake.Withheld, err = state.CountWithheld(ctx, p.DB); err != nil {
		return err
	}
	shares, err := state.HarmedShares(ctx, p.DB)
	r.Brake.Harmed = slices.DeleteFunc(shares, func(s state.HarmedShare) bool { return s.Share == 0 })
	return err
}

// summary is empty if the brake has found no harm.
func (b Brake) summary() string {
	const named = 3
	var parts []string
	if b.Withheld > 0 {
		parts = append(parts, fmt.Sprintf("%d changes are withheld", b.Withheld))
	}
	for _, harmed := range b.Harmed[:min(len(b.Harmed), named)] {
		parts = append(parts, fmt.Sprintf("%.1f%% of store %d is gone, hidden or unpriced since its best in 12 hours", 100*harmed.Share, harmed.Store))
	}
	return strings.Join(parts, "; ")
}

// catchUpUnbraked is CatchUp, but returns why stores are held if any is. A release reports what was withheld, so
// after one it catches up again.
func (p Pipeline) catchUpUnbraked(ctx context.Context) error {
	// If this fails, CatchUp waits for the database, and any release that there has ever been costs one more turn.
	before, _ := state.ReadBrakeStanding(ctx, p.DB)
	for {
		if err := p.CatchUp(ctx); err != nil {
			return err
		}
		after, err := state.ReadBrakeStanding(ctx, p.DB)
		for _, harm := range after.Holds {
			err = errors.Join(err, harm)
		}
		if err != nil || !after.ReleasedSince(before) {
			return err
		}
		before = after
	}
}
