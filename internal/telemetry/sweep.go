package telemetry

import (
	"context"

	"tidelta/sql/changes"
)

var sweepBehind = gauge("tidelta_sweep_behind_seconds", "How long ago the sweep noticed the oldest write that it has not got through, or 0.")

func (g *gauges) readSweep(ctx context.Context, s *samples) error {
	behind, err := changes.ReadSweepBehind(ctx, g.db)
	if err == nil {
		s.add(sweepBehind, behind.Seconds)
	}
	return err
}
