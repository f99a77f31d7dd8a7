package telemetry

import (
	"context"

	"tidelta/sql/state"
)

var (
	brakeHeld   = gauge("tidelta_brake_held", "Stores that the brake holds.")
	brakeHarmed = gauge("tidelta_brake_harmed_entries", "Displayable entries of the held stores that would be harmed.", "harm")
)

func (g *gauges) readBrake(ctx context.Context, s *samples) error {
	brakes, err := state.Brakes(ctx, g.db)
	if err != nil {
		return err
	}
	var held int
	var total state.Harm
	for _, brake := range brakes {
		if h := brake.Harm; h != nil {
			held++
			total.Vanished, total.Hidden, total.Unpriced = total.Vanished+h.Vanished, total.Hidden+h.Hidden, total.Unpriced+h.Unpriced
		}
	}
	s.add(brakeHeld, float64(held))
	s.add(brakeHarmed, float64(total.Vanished), "vanished")
	s.add(brakeHarmed, float64(total.Hidden), "hidden")
	s.add(brakeHarmed, float64(total.Unpriced), "unpriced")
	return nil
}
