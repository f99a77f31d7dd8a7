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
	// Servers[i] names the server that caused Troubles[i], or is "" if no server did.
	Servers []string `json:"-"`
}

// BeatLasts is how long an instance counts as alive after a heartbeat. It must match is_alive in instance.sql.
const BeatLasts = 15 * time.Second

// Presence is the part of a heartbeat that says which clusters the instance is connected to.
type Presence struct {
	Clusters
	// Running is false while the instance is starting. Its heartbeat is then stored only if Clusters matches the clusters
	// recorded for the installation.
	Running bool
	// If Moves is true, Beat switches the installation to Clusters, unless another running instance uses different clusters.
	Moves bool
}

// Beat records an instance's heartbeat, and returns the installation's clusters. The very first heartbeat sets those clusters.
func Beat(ctx context.Context, db *sql.DB, i Instance, p Presence) (Clusters, error) {
	var reads sql.Reads
	var ids []string
	var installation []Installation
	// Lock the installation's row, so that heartbeats run one at a time. Otherwise one instance could switch the
	// installation to new clusters while another joins on the old ones, and neither would notice the other.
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

// Rivals says when a rival last sent a heartbeat. A rival is an instance that may be using another engine or Kafka cluster.
type Rivals struct {
	Now      time.Time
	LastBeat *time.Time // nil if there are no rivals
}

// ReadRivals looks for other instances whose clusters differ from `mine`. If `all` is true, any other instance is a rival.
func ReadRivals(ctx context.Context, db *sql.DB, me string, mine Clusters, all bool) (Rivals, error) {
	return sql.Row[Rivals](ctx, db, query("instance/rivals"), me, mine.EngineCluster, mine.KafkaCluster, all)
}

// Leave records that an instance has stopped.
func Leave(ctx context.Context, db *sql.DB, id string) error {
	return db.Do(ctx, query("instance/leave"), id)
}

// Instances lists the instances that have sent a heartbeat recently.
func Instances(ctx context.Context, db *sql.DB) ([]Instance, error) {
	return sql.Rows[Instance](ctx, db, query("instance/alive"))
}

// AnyInstanceAlive reports whether any instance has sent a heartbeat recently. It works even before the schema is migrated.
func AnyInstanceAlive(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db, query("instance/any_alive"))
}
