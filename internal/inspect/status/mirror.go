package status

import (
	"context"
	"errors"

	"tidelta/delta/mirror/debezium"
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
	if !isMirror {
		return err
	}
	_, err = wait.Round(ctx, p.DB, mirrordb.CatchUp)
	if !errors.As(err, new(*wait.Outstanding)) {
		return err
	}
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), askTimeout)
	defer cancel()
	saved, readErr := mirrordb.ReadSaved(asking, p.DB)
	if readErr != nil {
		return err
	}
	return &wait.Outstanding{What: saved.Awaited(debezium.ConnectorName(p.Env)), Err: ctx.Err()}
}
