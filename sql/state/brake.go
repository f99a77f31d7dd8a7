package state

import (
	"context"
	"log/slog"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// Braking is the loop that decides on what the brake has stopped.
const Braking Loop = "brake"

// Brake is a store for which the brake has stopped something.
type Brake struct {
	Store int64 `json:"store"`
	// Harm is why the store is held. It is nil until the store is known to be harmed too much.
	Harm       *Harm     `json:"harm,omitempty"`
	Since      time.Time `json:"since"`
	DeferredAt time.Time `json:"-"` // of the latest write that was stopped
	Now        time.Time `json:"-"`
}

// Brakes lists the stores for which the brake has stopped something.
func Brakes(ctx context.Context, db *sql.DB) ([]Brake, error) {
	return sql.Rows[Brake](ctx, db, query("brake/list"))
}

// CountDeferred counts the ids whose writes are stopped, once for each store.
func CountDeferred(ctx context.Context, db *sql.DB) (int64, error) {
	return sql.Value[int64](ctx, db, query("brake/count"))
}

// IsDeferred reports whether the brake has stopped a write of an id.
func IsDeferred(ctx context.Context, db *sql.DB, kind event.Kind, id int64) (bool, error) {
	return sql.Value[bool](ctx, db, query("brake/is_deferred"), kind, id)
}

// IsForced reports whether a person has forced a run of a store that has not ended.
func IsForced(ctx context.Context, db *sql.DB, store int64) (bool, error) {
	return sql.Value[bool](ctx, db, query("brake/forced"), store)
}

// CountNewlyDeferred counts the ids of an alias that were first deferred within some time, but stops at most.
func CountNewlyDeferred(ctx context.Context, db *sql.DB, key AliasKey, within time.Duration, most int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("brake/count_newly_deferred"), key.Store, key.Kind, within, most)
}

// Defer keeps ids whose writes to an alias were stopped.
func Defer(ctx context.Context, db *sql.DB, key AliasKey, ids []int64) error {
	var batch sql.Batch
	batch.Add(query("brake/engage"), key.Store) // its row lock keeps a Release from missing these ids
	batch.Add(query("brake/mark"), key.Store, key.Kind, ids, "deferred")
	return db.Send(ctx, "brake/mark", &batch)
}

// Grant lets the next write of some ids pass the brake, in any store. The caller reports them.
// Only a person forces that, so the harm done so far is taken as accepted too.
func Grant(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64) error {
	var batch sql.Batch
	batch.Add(query("brake/mark"), 0, kind, ids, "granted")
	batch.Add(query("harmed/forget_all"))
	return db.Send(ctx, "brake/grant", &batch)
}

// Hold records why a store is held, and logs it if no instance has yet.
func Hold(ctx context.Context, db *sql.DB, harm Harm) error {
	already, err := sql.Value[bool](ctx, db, query("brake/hold"), harm.Store, harm)
	if err == nil && !already {
		slog.Error(harm.Error())
	}
	return err
}

// Release takes the brake off a store, and reports its deferred ids again. Those that were deferred
// before a time are granted, and the others meet the brake anew.
func Release(ctx context.Context, db *sql.DB, store int64, grantBefore time.Time) error {
	var batch sql.Batch
	batch.Add(query("brake/disengage"), store)
	batch.Add(query("brake/release"), store, grantBefore)
	return db.Send(ctx, "brake/release", &batch)
}

// RemindOfReleased reports again the ids that were released long ago, and that no batch has dealt with.
func RemindOfReleased(ctx context.Context, db *sql.DB) error {
	return db.Do(ctx, query("brake/remind"))
}

// Released is an id that was deferred, and has been reported again.
type Released struct {
	Store, ID int64 // the store is 0 for any
	Granted   bool
}

// ForgetReleased removes the ids that were released before a batch's snapshot, once that batch is searchable.
func ForgetReleased(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64, snapshot time.Time) error {
	return db.Do(ctx, query("brake/forget"), kind, ids, snapshot)
}

// BrakeWork is what the brake still keeps from search.
type BrakeWork struct {
	Holds   bool // some store is held
	Pending bool // some ids are neither held nor written
}

// OutstandingAtBrake reads the BrakeWork, counting only the ids that were first deferred by a time.
func OutstandingAtBrake(ctx context.Context, db *sql.DB, by time.Time) (BrakeWork, error) {
	return sql.Row[BrakeWork](ctx, db, query("brake/outstanding"), by)
}

// ForceHeld queues a forced rebuild of the stores that are held, and returns those. The brake is off for
// them until it ends, and so it covers what nobody has reported too.
func ForceHeld(ctx context.Context, db *sql.DB) ([]int64, error) {
	stores, err := sql.Values[int64](ctx, db, query("brake/held"))
	if err != nil || len(stores) == 0 {
		return nil, err
	}
	// The run is marked automatic so that it does not fail on an alias that another indexer has.
	_, err = RequestRun(ctx, db, RunRequest{Operation: Rebuild, Stores: stores, Reason: "`resume --force` released the brake", Automatic: true, Force: true})
	return stores, err
}
