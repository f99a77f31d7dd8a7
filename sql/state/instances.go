package state

import (
	"context"
	"time"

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

// BeatLasts is how long after its last beat an instance counts as alive. It goes with instance/is_alive.
const BeatLasts = 15 * time.Second

// Presence is where an instance's settings lead.
type Presence struct {
	Clusters
	// Running is set once the instance has joined. Until then it leaves no trace, unless it is on the installation's clusters.
	Running bool
	// Moves takes the installation to these clusters, unless a living instance is on others.
	Moves bool
}

// Beat says that an instance is alive, and returns the installation's clusters. The first beat of all records them.
func Beat(ctx context.Context, db *sql.DB, i Instance, p Presence) (Clusters, error) {
	var reads sql.Reads
	var ids []string
	var installation []Installation
	// Under the lock, a move sees every earlier beat, and every later beat sees the move.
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

// Rivals sums up the instances that have not left, and are not known to be on some clusters.
type Rivals struct {
	Now      time.Time
	LastBeat *time.Time // nil if there are none
}

// ReadRivals leaves out the instance me. With all, it counts the others whatever their clusters.
func ReadRivals(ctx context.Context, db *sql.DB, me string, mine Clusters, all bool) (Rivals, error) {
	return sql.Row[Rivals](ctx, db, query("instance/rivals"), me, mine.EngineCluster, mine.KafkaCluster, all)
}

// Leave says that an instance has stopped.
func Leave(ctx context.Context, db *sql.DB, id string) error {
	return db.Do(ctx, query("instance/leave"), id)
}

// Instances lists those that are alive.
func Instances(ctx context.Context, db *sql.DB) ([]Instance, error) {
	return sql.Rows[Instance](ctx, db, query("instance/alive"))
}

// AnyInstanceAlive also reads a schema that is not yet migrated.
func AnyInstanceAlive(ctx context.Context, db *sql.DB) (bool, error) {
	return sql.Value[bool](ctx, db, query("instance/any_alive"))
}
