package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// Role is a part of the work that an instance may take on.
type Role string

const (
	RolePoller    Role = "poller" // all of the leader's work, not only polling
	RoleConsumers Role = "consumers"
	RoleAPI       Role = "api"
)

// Roles lists every role.
var Roles = []Role{RolePoller, RoleConsumers, RoleAPI}

// Instance is a running `tidelta run`.
type Instance struct {
	ID       string   `json:"id"`
	Version  string   `json:"version"`
	Roles    []Role   `json:"roles"`
	Troubles []string `json:"troubles"`
	// Servers has the name of the server at fault, or "", for each of Troubles.
	Servers []string `json:"-"`
}

// BeatLasts is how long an instance counts as alive after a heartbeat. It must match is_alive in instance.sql.
const BeatLasts = 15 * time.Second

// Presence says which clusters an instance is connected to.
type Presence struct {
	Clusters
	// Running is set once the instance has joined. Before that, a heartbeat from other clusters is not stored.
	Running bool
	// Moves switches the installation to these clusters, unless a running instance uses different clusters.
	Moves bool
}

// Beat records an instance's heartbeat, and returns the installation's clusters. The very first heartbeat sets the clusters.
func Beat(ctx context.Context, db *sql.DB, i Instance, p Presence) (Clusters, error) {
	var reads sql.Reads
	var ids []string
	var installation []Installation
	// The row lock makes a move to other clusters see every earlier heartbeat, and every later heartbeat see the move.
	sql.CollectValues(&reads, &ids, query("installation/lock"))
	sql.CollectValues(&reads, &ids, query("installation/move"), i.ID, p.EngineCluster, p.KafkaCluster, p.Moves)
	sql.CollectValues(&reads, &ids, query("instance/beat"), i.ID, i.Version, i.Roles, i.Troubles, i.Servers, p.EngineCluster, p.KafkaCluster, p.Running)
	sql.Collect(&reads, &installation, query("installation/read"))
	if err := db.Run(ctx, &reads); err != nil {
		return Clusters{}, err
	}
	if len(installation) == 0 {
		return Clusters{}, sql.ErrNotInstalled
	}
	return installation[0].Clusters, nil
}

// Rivals sums up the other instances that may be connected to different clusters.
type Rivals struct {
	Now      time.Time
	LastBeat *time.Time // nil if there are no rivals
}

// ReadRivals finds the rivals of the instance me. If all is set, every other instance is a rival, whatever its clusters.
func ReadRivals(ctx context.Context, db *sql.DB, me string, mine Clusters, all bool) (Rivals, error) {
	return sql.Row[Rivals](ctx, db, query("instance/rivals"), me, mine.EngineCluster, mine.KafkaCluster, all)
}

// Leave records that an instance has stopped.
func Leave(ctx context.Context, db *sql.DB, id string) error {
	return db.Do(ctx, query("instance/leave"), id)
}

// Instances lists the living instances.
func Instances(ctx context.Context, db *sql.DB) ([]Instance, error) {
	return sql.Rows[Instance](ctx, db, query("instance/alive"))
}

// AnyInstanceAlive reports whether any instance is alive. It works before a migration.
func AnyInstanceAlive(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db, query("instance/any_alive"))
}
