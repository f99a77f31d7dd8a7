package instance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"tidelta/internal/background"
	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// beatInterval is the time between heartbeats. An instance can miss several before its row expires after state.BeatLasts.
const beatInterval = 3 * time.Second

// ID identifies this instance by its host name and process id.
func ID() string {
	host, _ := os.Hostname() // an empty host name is acceptable, since it is only displayed
	return fmt.Sprintf("%s/%d", host, os.Getpid())
}

func (i *Instance) describe() state.Instance {
	me := state.Instance{ID: ID(), Version: i.Version, Roles: i.Roles}
	me.Troubles, me.Servers = i.retries.Failures()
	return me
}

// stayAlive sends heartbeats. It also pings Kafka and the engine, or an idle instance would not notice an outage.
func (i *Instance) stayAlive(ctx context.Context) error {
	defer i.leave(ctx)
	rest := background.Every(beatInterval)
	return background.Run(ctx, &i.retries,
		background.Job{Name: "heartbeat", Turn: i.beat, Rest: rest},
		background.Job{Name: "ping", Turn: i.Kafka.Ping, Rest: rest},
		background.Job{Name: "ping", Turn: i.Engine.Ping, Rest: rest})
}

// beat records a heartbeat, for `tidelta status`. It stops the instance if the database or a cluster was replaced.
func (i *Instance) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(sql.Unguarded(ctx), 2*beatInterval)
	defer cancel()
	installation, err := state.ReadInstallation(ctx, i.DB, i.Env)
	if errors.Is(err, sql.ErrNotInstalled) || err == nil && installation.ID != i.installation {
		return retry.Fatal(errors.New("the tidelta schema has been dropped or replaced: check TIDELTA_DATABASE_URL, and start again"))
	} else if err != nil {
		return err
	}
	return i.member.Beat(ctx, i.describe(), installation.Clusters)
}

func (i *Instance) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(sql.Unguarded(context.WithoutCancel(ctx)), farewellTimeout)
	defer cancel()
	_ = state.Leave(ctx, i.DB, ID()) // if this fails, the instance's row expires
}
