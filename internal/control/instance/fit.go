package instance

import (
	"context"
	"slices"

	"tidelta/sql/state"
)

// canLead says why this instance should leave the lead to another, if it should. Polling needs no
// engine, so the lead is kept without one unless another instance is in better health.
func (i *Instance) canLead(ctx context.Context) error {
	if err := i.DB.Ping(ctx); err != nil {
		return err
	}
	// The engine is asked last, since one that hangs uses up the time for the check.
	instances, _ := state.Instances(ctx, i.DB) // if they cannot be listed, none is known to be better
	if !slices.ContainsFunc(instances, func(other state.Instance) bool {
		return other.ID != ID() && slices.Contains(other.Roles, state.RolePoller) && len(other.Troubles) == 0
	}) {
		return nil
	}
	return i.Engine.Ping(ctx)
}
