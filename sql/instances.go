package sql

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/retry"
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
}

// Beat says that an instance is alive. It counts as gone 15 seconds after its last beat.
func (db *DB) Beat(ctx context.Context, i Instance) error {
	return db.do(ctx, "instance/beat", i.ID, i.Version, i.Roles, i.Troubles)
}

// Leave says that an instance has stopped.
func (db *DB) Leave(ctx context.Context, id string) error { return db.do(ctx, "instance/leave", id) }

// Instances lists those that are alive.
func (db *DB) Instances(ctx context.Context) ([]Instance, error) {
	return all(ctx, db, pgx.RowToStructByPos[Instance], "instance/alive")
}

// Lead waits until this instance is the one leader, then calls work with a context that ends when
// the lead is lost. Two may lead for a moment, so work must be safe to do twice.
func (db *DB) Lead(ctx context.Context, work func(context.Context) error) error {
	const tryEvery, pingEvery, answerWithin = time.Second, 2 * time.Second, 5 * time.Second
	pooled, err := db.pool.Acquire(ctx)
	if err != nil {
		return describe("session/lead", err)
	}
	conn := pooled.Hijack() // closing it is what frees the lock
	defer conn.Close(context.WithoutCancel(ctx))

	holdsLock := func() (held bool, err error) {
		ctx, cancel := context.WithTimeout(ctx, answerWithin)
		defer cancel()
		err = conn.QueryRow(ctx, query("session/lead")).Scan(&held, nil)
		return held, describe("session/lead", err)
	}
	if err := retry.Poll(ctx, tryEvery, holdsLock); err != nil {
		return err
	}

	leading, resign := context.WithCancelCause(ctx)
	pinging := make(chan struct{})
	go func() {
		defer close(pinging)
		resign(retry.Poll(leading, pingEvery, func() (bool, error) {
			ctx, cancel := context.WithTimeout(leading, answerWithin)
			defer cancel()
			return false, describe("session/lead", conn.Ping(ctx))
		}))
	}()
	err = work(leading)
	if lost := context.Cause(leading); lost != nil && !retry.IsFatal(err) {
		err = lost
	}
	resign(nil)
	<-pinging
	return err
}
