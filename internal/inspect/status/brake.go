package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidelta/sql/state"
)

// Brake says which stores the brake holds, and what share of each store's entries recently vanished or lost their prices.
type Brake struct {
	Stores   []HeldStore         `json:"stores"`
	Withheld int64               `json:"deferred"` // the number of ids with withheld writes, summed over the stores
	Harmed   []state.HarmedShare `json:"harmed"`   // stores, held or not, that recently lost entries or prices; worst first
}

// HeldStore is a store that the brake holds.
type HeldStore struct {
	state.Hold
	Problem string `json:"problem"` // also in Report.Problems
	// Forced is true while a run started with --force is queued or under way. That run will release the store.
	Forced bool `json:"forced"`
}

func (p Pipeline) readBrake(ctx context.Context, r *Report) error {
	holds, err := state.Holds(ctx, p.DB)
	if err != nil {
		return err
	}
	r.Brake.Stores = []HeldStore{}
	for _, hold := range holds {
		forced, err := state.IsForced(ctx, p.DB, hold.Store)
		if err != nil {
			return err
		}
		problem := hold.Harm.Error()
		if forced {
			problem = fmt.Sprintf("the brake holds store %d until the run that was forced has ended", hold.Store)
		}
		r.Brake.Stores = append(r.Brake.Stores, HeldStore{hold, problem, forced})
		r.Problems = append(r.Problems, problem)
	}
	r.Brake.Withheld, err = state.CountWithheld(ctx, p.DB)
	if err != nil {
		return err
	}
	shares, err := state.HarmedShares(ctx, p.DB)
	r.Brake.Harmed = slices.DeleteFunc(shares, func(s state.HarmedShare) bool { return s.Share == 0 })
	return err
}

func (b Brake) summary() string {
	const named = 3 // the most stores to name, so that the summary fits on one line
	var parts []string
	if b.Withheld > 0 {
		parts = append(parts, fmt.Sprintf("%d changes are withheld", b.Withheld))
	}
	for _, harmed := range b.Harmed[:min(len(b.Harmed), named)] {
		parts = append(parts, fmt.Sprintf("%.1f%% of store %d is gone, hidden or unpriced since its best in 12 hours", 100*harmed.Share, harmed.Store))
	}
	return strings.Join(parts, "; ")
}

// catchUpUnbraked runs CatchUp, and fails if the brake holds a store. If the brake released a store meanwhile, CatchUp runs
// again, because the release queues the withheld ids.
func (p Pipeline) catchUpUnbraked(ctx context.Context) error {
	before, _ := state.ReadBrakeStanding(ctx, p.DB) // if this fails, the loop at worst calls CatchUp once more than needed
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
