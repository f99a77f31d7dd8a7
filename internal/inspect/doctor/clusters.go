package doctor

import (
	"context"
	"errors"

	"tidelta/internal/control/clusters"
	"tidelta/sql/state"
)

// checkClusters compares the cluster of one server with the installation's. It reports whether that server may be tried.
func (d Doctor) checkClusters(ctx context.Context, n *notes, servers clusters.Servers) (usable bool) {
	if d.DB == nil {
		return true
	}
	servers.Env, servers.DB = d.Env, d.DB
	mismatch, mismatched := errors.AsType[*clusters.Mismatch](servers.Check(ctx))
	if !mismatched { // any other error is a finding on its server
		return true
	}
	if mismatch.Mixed {
		n.add(Blocks, mismatch.Problem(), mismatch.Advice())
		return false
	}
	running, err := state.AnyInstanceAlive(ctx, d.DB)
	if running || err != nil {
		n.add(Blocks, "instances are running, and "+mismatch.Problem(), mismatch.Advice())
		return false
	}
	n.add(Warning, mismatch.Problem(), "no instance is running, so `tidelta run` would move there and rebuild the indexes")
	return true
}
