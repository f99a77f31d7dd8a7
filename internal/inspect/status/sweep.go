package status

import (
	"context"
	"fmt"
	"strings"

	"tidelta/sql/changes"
)

// readTracking reads how changes are noticed that write no delta row.
func (p Pipeline) readTracking(ctx context.Context, r *Report) (err error) {
	if r.Capture, err = p.Capture().State(ctx); err != nil {
		return err
	}
	if problem := r.Capture.Problem(); problem != "" {
		r.Problems = append(r.Problems, problem)
	}
	r.Sweep, err = changes.ReadSweepBehind(ctx, p.DB)
	return err
}

func (r Report) sweep() string {
	if len(r.Sweep.Due) == 0 {
		return fmt.Sprintf("%d tables, up to date", r.Sweep.Tables)
	}
	return fmt.Sprintf("%d tables, %.0f s behind on %s", r.Sweep.Tables, r.Sweep.Seconds, strings.Join(r.Sweep.Due, ", "))
}
