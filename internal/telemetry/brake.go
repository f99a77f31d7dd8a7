package telemetry

import (
	"context"

	"tidelta/sql/state"
)

var (
	brakeHeld   = gauge("tidelta_brake_held", "Stores that the brake holds.")
	brakeHarmed = gauge("tidelta_brake_harmed_entries", "Displayable entries of the held stores that would be harmed.", "harm")
	brakeRatio  = gauge("tidelta_brake_harmed_ratio", "The largest share of a store that the database harms, against that store at its best in the last 12 hours.")
)

func (g *gauges) readBrake(ctx context.Context, s *samples) error {
	holds, err := state.Holds(ctx, g.db)
	if err != nil {
		return err
	}
	shares, err := state.HarmedShares(ctx, g.db)
	if err != nil {
		return err
	}
	var total state.Harm
	for _, hold := range holds {
		total.Vanished += hold.Harm.Vanished
		total.Hidden += hold.Harm.Hidden
		total.Unpriced += hold.Harm.Unpriced
	}
	var worst float64
	if len(shares) > 0 {
		worst = shares[0].Share
	}
	s.add(brakeHeld, float64(len(holds)))
	s.add(brakeHarmed, float64(total.Vanished), "vanished")
	s.add(brakeHarmed, float64(total.Hidden), "hidden")
	s.add(brakeHarmed, float64(total.Unpriced), "unpriced")
	s.add(brakeRatio, worst)
	return nil
}
