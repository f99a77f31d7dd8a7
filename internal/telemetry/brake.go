package telemetry

import (
	"context"
	"strconv"

	"tidelta/sql/state"
)

var (
	brakeHeld   = gauge("tidelta_brake_held", "Stores that the brake holds.")
	brakeHarmed = gauge("tidelta_brake_harmed_entries", "Displayable entries of a held store that would be harmed.", "store", "harm")
)

func (g *gauges) readBrake(ctx context.Context, s *samples) error {
	brakes, err := state.Brakes(ctx, g.db)
	if err != nil {
		return err
	}
	held := 0.0
	for _, brake := range brakes {
		if h := brake.Harm; h != nil {
			held++
			for harm, entries := range map[string]int64{"vanished": h.Vanished, "hidden": h.Hidden, "unpriced": h.Unpriced} {
				s.add(brakeHarmed, float64(entries), strconv.FormatInt(h.Store, 10), harm)
			}
		}
	}
	s.add(brakeHeld, held)
	return nil
}
