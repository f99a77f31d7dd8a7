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

// beat keeps this instance in `status`, and stops it if the database is no longer its own.
func (i *Instance) beat(ctx context.Context) error {
	me := state.Instance{ID: ID(), Version: i.Version, Roles: i.Roles}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
		defer cancel()
		_ = state.Leave(ctx, i.DB, me.ID) // else the row expires
	}()
	return i.every(ctx, "heartbeat", func() error {
		ctx, cancel := context.WithTimeout(ctx, 2*beatInterval)
		defer cancel()
		installation, err := state.ReadInstallation(ctx, i.DB, i.Env)
		if errors.Is(err, sql.ErrNotInstalled) || err == nil && installation.ID != i.installation {
			return retry.Fatal(errors.New("the tidelta schema has been dropped or replaced: check TIDELTA_DATABASE_URL, and start again"))
		} else if err != nil {
			return err
		}
		me.Troubles, me.Servers = i.retries.Failures()
		return state.Beat(ctx, i.DB, me)
	})
}

func (i *Instance) every(ctx context.Context, task string, do func() error) error {
	return retry.Poll(ctx, beatInterval, func() (bool, error) { return false, i.retries.Until(ctx, task, do) })
}
