package doctor

import (
	"context"
	"errors"

	"tidelta/internal/control/clusters"
	"tidelta/sql/state"
)

// checkClusters checks that Kafka and the engine are the clusters that this installation uses.
// If it returns false, doctor skips the remaining checks of Kafka and the engine.
func (e *exam) checkClusters(ctx context.Context, servers clusters.Servers) (usable bool) {
	if e.DB == nil {
		return true
	}
	servers.Env, servers.DB = e.Env, e.DB
	mismatch, mismatched := errors.AsType[*clusters.Mismatch](servers.Check(ctx))
	if !mismatched { // other errors are reported by the checks that follow for each server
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
