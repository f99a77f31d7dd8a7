package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidelta/sql/state"
)

// Brake says which stores the brake holds, and how much harm it has found.
type Brake struct {
	Stores   []HeldStore         `json:"stores"`
	Withheld int64               `json:"deferred"` // ids whose writes are withheld, counted once for each store
	Harmed   []state.HarmedShare `json:"harmed"`   // the harmed stores, held or not, the worst first
}

// HeldStore is a store that the brake holds.
type HeldStore struct {
	state.Hold
	// Problem repeats the store's line in Report.Problems.
	Problem string `json:"problem"`
	// Forced is true while a forced run, which will release the store, is queued or under way.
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

// summary returns "" if nothing is withheld and no store is harmed.
func (b Brake) summary() string {
	const named = 3 // keeps the summary to one line
	var parts []string
	if b.Withheld > 0 {
		parts = append(parts, fmt.Sprintf("%d changes are withheld", b.Withheld))
	}
	for _, harmed := range b.Harmed[:min(len(b.Harmed), named)] {
		parts = append(parts, fmt.Sprintf("%.1f%% of store %d is gone, hidden or unpriced since its best in 12 hours", 100*harmed.Share, harmed.Store))
	}
	return strings.Join(parts, "; ")
}

// catchUpUnbraked runs CatchUp, and fails if the brake holds a store. If a store was released meanwhile, it runs CatchUp
// again, because a release reports the withheld ids anew.
func (p Pipeline) catchUpUnbraked(ctx context.Context) error {
	// If this read fails, the worst result is one needless extra CatchUp.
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
