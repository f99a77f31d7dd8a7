package status

import (
	"context"
	"errors"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/control/wait"
	"tidelta/sql/mirrordb"
)

func (p Pipeline) readMirror(ctx context.Context, r *Report) (err error) {
	r.Mirror, err = mirrordb.ReadStatus(ctx, p.DB)
	if r.Mirror != nil {
		r.Problems = append(r.Problems, r.Mirror.Problems...)
	}
	return err
}

// awaitSource waits until the mirror, if there is one, has every change that the source database committed before the call.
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
