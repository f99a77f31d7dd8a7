package state

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// Hold is a store that the brake holds.
type Hold struct {
	Store int64     `json:"store"`
	Harm  Harm      `json:"harm"`
	Since time.Time `json:"since"`
}

// Holds lists the stores that the brake holds.
func Holds(ctx context.Context, db *sql.DB) ([]Hold, error) {
	return sql.Rows[Hold](ctx, db, query("brake/holds"))
}

// HoldOf returns a store's hold, or nil.
func HoldOf(holds []Hold, store int64) *Hold {
	if at := slices.IndexFunc(holds, func(h Hold) bool { return h.Store == store }); at >= 0 {
		return &holds[at]
	}
	return nil
}

// HoldStore holds a store and records why. It logs the reason only if the store was not held already.
func HoldStore(ctx context.Context, db *sql.DB, harm Harm) error {
	already, err := sql.Value[bool](ctx, db, query("brake/hold"), harm.Store, harm)
	if err == nil && !already {
		slog.Error(harm.Error())
	}
	return err
}

// Withhold records ids that were not written because their store is held. If the hold has ended, it records nothing.
func Withhold(ctx context.Context, db *sql.DB, key AliasKey, ids []int64) (stillHeld bool, err error) {
	return sql.Value[bool](ctx, db, query("brake/withhold"), key.Store, key.Kind, ids)
}

// CountWithheld counts the ids that the brake has withheld. An id that is withheld in two stores counts twice.
func CountWithheld(ctx context.Context, db *sql.DB) (int64, error) {
	return sql.Value[int64](ctx, db, query("brake/count_withheld"))
}

// WithheldAmong returns the given ids that are withheld in any store.
func WithheldAmong(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("brake/withheld_among"), kind, ids)
}

// AwaitsRelease reports whether the brake has withheld an id in some store, and no later change has written the id's
// documents in that store. It checks the ledger's `confirmed` column: a withheld write leaves it false, and a later write sets it.
func AwaitsRelease(ctx context.Context, db *sql.DB, thing Thing) (bool, error) {
	return sql.Value[bool](ctx, db, query("brake/awaits_release"), thing.Kind, thing.ID)
}

// Release ends a hold, and puts the withheld ids back in the outbox. The brake checks them again, in case of another bad load.
func Release(ctx context.Context, db *sql.DB, store int64) error {
	var batch sql.Batch
	batch.Add(query("brake/end_hold"), store)
	batch.Add(query("brake/report_withheld"), store)
	return db.Send(ctx, "brake/release", &batch)
}

// BrakeStanding is the brake's state at one instant.
type BrakeStanding struct {
	Holds      []Harm
	ReleasedAt *time.Time // when the brake last released any store
}

// ReleasedSince reports whether the brake has released a store since `earlier` was read.
// If so, the outbox may have new work, because a release puts the store's withheld ids back there.
func (s BrakeStanding) ReleasedSince(earlier BrakeStanding) bool {
	return s.ReleasedAt != nil && (earlier.ReleasedAt == nil || !s.ReleasedAt.Equal(*earlier.ReleasedAt))
}

// ReadBrakeStanding reads the held stores and the time of the latest release, in one query.
func ReadBrakeStanding(ctx context.Context, db *sql.DB) (BrakeStanding, error) {
	return sql.Row[BrakeStanding](ctx, db, query("brake/standing"))
}

// IsForced reports whether a rebuild or rollback with --force is queued or running for the store.
func IsForced(ctx context.Context, db *sql.DB, store int64) (bool, error) {
	return sql.Value[bool](ctx, db, query("brake/forced"), store)
}

// NotHeld is the error for forcing the release of a store that is not held.
type NotHeld int64

func (store NotHeld) Error() string {
	return fmt.Sprintf("the brake does not hold store %d, so no store was released", int64(store))
}

// ForceHeld queues a forced rebuild of the held stores in `named`, or of all held stores if `named` is empty. It rebuilds them so
// that changes that nobody reported are indexed too. The stores stay held until the aliases are swapped, so cancelling the
// rebuild changes nothing.
func ForceHeld(ctx context.Context, db *sql.DB, named []int64) (stores []int64, err error) {
	holds, err := Holds(ctx, db)
	if err != nil {
		return nil, err
	}
	for _, store := range named {
		if HoldOf(holds, store) == nil {
			return nil, NotHeld(store)
		}
	}
	for _, hold := range holds {
		if len(named) == 0 || slices.Contains(named, hold.Store) {
			stores = append(stores, hold.Store)
		}
	}
	if len(stores) == 0 {
		return nil, nil
	}
	// Mark the run Automatic, because a manual run would fail if an indexer other than tidelta owns one of the aliases.
	_, err = RequestRun(ctx, db, RunRequest{Operation: Rebuild, Stores: stores, Reason: "`resume --force` released the brake", Automatic: true, Force: true})
	return stores, err
}
