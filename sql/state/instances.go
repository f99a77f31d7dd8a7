package state

import (
	"context"

	"tidelta/sql"
)

// Role is a part of the work that an instance may take on.
type Role string

const (
	RolePoller    Role = "poller" // also the supervisor and healing: whatever only the leader does
	RoleConsumers Role = "consumers"
	RoleAPI       Role = "api"
)

// Roles lists them all.
var Roles = []Role{RolePoller, RoleConsumers, RoleAPI}

// Instance is a running `tidelta run`.
type Instance struct {
	ID       string   `json:"id"`
	Version  string   `json:"version"`
	Roles    []Role   `json:"roles"`
	Troubles []string `json:"troubles"`
	// Servers has for each trouble the server at fault, or "".
	Servers []string `json:"-"`
}

// Beat says that an instance is alive. It counts as gone 15 seconds after its last beat.
func Beat(ctx context.Context, db *sql.DB, i Instance) error {
	return db.Do(ctx, query("instance/beat"), i.ID, i.Version, i.Roles, i.Troubles, i.Servers)
}

// Leave says that an instance has stopped.
func Leave(ctx context.Context, db *sql.DB, id string) error {
	return db.Do(ctx, query("instance/leave"), id)
}

// Instances lists those that are alive.
func Instances(ctx context.Context, db *sql.DB) ([]Instance, error) {
	return sql.Rows[Instance](ctx, db, query("instance/alive"))
}
