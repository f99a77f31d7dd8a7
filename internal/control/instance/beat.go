package instance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

const beatInterval = 3 * time.Second

// ID names this process among the instances.
func ID() string {
	host, _ := os.Hostname() // only for people to read
	return fmt.Sprintf("%s/%d", host, os.Getpid())
}

// describe returns the instance as `status` shows it.
func (i *Instance) describe() state.Instance {
	me := state.Instance{ID: ID(), Version: i.Version, Roles: i.Roles}
	me.Troubles, me.Servers = i.retries.Failures()
	return me
}

// beat keeps this instance in `status`, and stops it if the database or the clusters are no longer its own.
func (i *Instance) beat(ctx context.Context) error {
	defer i.leave(ctx)
	return i.every(ctx, "heartbeat", func() error {
		ctx, cancel := context.WithTimeout(sql.Unguarded(ctx), 2*beatInterval)
		defer cancel()
		installation, err := state.ReadInstallation(ctx, i.DB, i.Env)
		if errors.Is(err, sql.ErrNotInstalled) || err == nil && installation.ID != i.installation {
			return retry.Fatal(errors.New("the tidelta schema has been dropped or replaced: check TIDELTA_DATABASE_URL, and start again"))
		} else if err != nil {
			return err
		}
		return i.member.Beat(ctx, i.describe(), installation.Clusters)
	})
}

func (i *Instance) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(sql.Unguarded(context.WithoutCancel(ctx)), farewellTimeout)
	defer cancel()
	_ = state.Leave(ctx, i.DB, ID()) // else the row expires
}

func (i *Instance) every(ctx context.Context, task string, do func() error) error {
	return retry.Poll(ctx, beatInterval, func() (bool, error) { return false, i.retries.Until(ctx, task, do) })
}
