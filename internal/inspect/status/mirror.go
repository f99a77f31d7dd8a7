package status

import (
	"context"

	"tidelta/internal/control/wait"
	"tidelta/sql/mirrordb"
)

func (p Pipeline) readMirror(ctx context.Context, r *Report) (err error) {
	if r.Mirror, err = mirrordb.ReadStatus(ctx, p.DB); r.Mirror != nil {
		r.Problems = append(r.Problems, r.Mirror.Problems...)
	}
	return err
}

// awaitSource returns once a mirror holds all that its source committed before the call. A shop's own database always does.
func (p Pipeline) awaitSource(ctx context.Context) error {
	isMirror, err := mirrordb.IsMirror(ctx, p.DB)
	if isMirror {
		_, err = wait.Round(ctx, p.DB, mirrordb.CatchUp)
	}
	return err
}
