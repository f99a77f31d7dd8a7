package doctor

import (
	"context"
	"errors"

	"tidelta/internal/control/clusters"
	"tidelta/sql/state"
)

// checkClusters returns false if a server is not of this installation's cluster, so that its other checks are skipped.
func (e *exam) checkClusters(ctx context.Context, servers clusters.Servers) (usable bool) {
	if e.DB == nil {
		return true
	}
	servers.Env, servers.DB = e.Env, e.DB
	mismatch, mismatched := errors.AsType[*clusters.Mismatch](servers.Check(ctx))
	if !mismatched { // the server's own checks report any other error
		return true
	}
	if mismatch.Mixed {
		e.add(Blocks, mismatch.Problem(), mismatch.Advice())
		return false
	}
	running, err := state.AnyInstanceAlive(ctx, e.DB)
	if running || err != nil {
		e.add(Blocks, "instances are running, and "+mismatch.Problem(), mismatch.Advice())
		return false
	}
	e.add(Warning, mismatch.Problem(), "no instance is running, so `tidelta run` would move there and rebuild the indexes")
	return true
}
