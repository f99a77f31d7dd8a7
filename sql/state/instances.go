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

// Presence is the part of a heartbeat that says which engine and Kafka clusters the instance is connected to.
type Presence struct {
	Clusters
	// Running is set once the instance has finished starting. Until then, its heartbeat is stored only if its clusters
	// are the same as the installation's.
	Running bool
	// Moves asks to record these clusters as the installation's. It has no effect while another running
	// instance uses different ones.
	Moves bool
}

// Beat records an instance's heartbeat, and returns the engine and Kafka clusters that the installation is recorded as
// using. The first heartbeat ever sent decides which clusters those are.
func Beat(ctx context.Context, db *sql.DB, i Instance, p Presence) (Clusters, error) {
	var reads sql.Reads
	var ids []string
	var installation []Installation
	// Locking the installation's row serialises heartbeats with a switch to other clusters. The switch sees every
	// earlier heartbeat, and every later heartbeat sees the switch.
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

// Rivals says when a rival last sent a heartbeat. A rival is another instance that may be using a
// different engine or Kafka cluster.
type Rivals struct {
	Now      time.Time
	LastBeat *time.Time // nil if there are no rivals
}

// ReadRivals looks for instances, other than the one whose id is me, that use clusters other than mine. If all is true,
// it includes every other instance, whichever clusters it uses.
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

// AnyInstanceAlive reports whether any instance has sent a heartbeat recently. It works even if the
// schema has yet to be migrated.
func AnyInstanceAlive(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db, query("instance/any_alive"))
}
