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

// Braking is the loop that weighs the held stores again, and releases those that have been mended.
const Braking Loop = "brake"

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

// HoldOf finds a store among holds. It returns nil if the store is not held.
func HoldOf(holds []Hold, store int64) *Hold {
	if at := slices.IndexFunc(holds, func(h Hold) bool { return h.Store == store }); at >= 0 {
		return &holds[at]
	}
	return nil
}

// HoldStore records why a store is held, and logs it if no instance has yet.
func HoldStore(ctx context.Context, db *sql.DB, harm Harm) error {
	already, err := sql.Value[bool](ctx, db, query("brake/hold"), harm.Store, harm)
	if err == nil && !already {
		slog.Error(harm.Error())
	}
	return err
}

// Withhold keeps ids whose writes to a held store were stopped. It keeps none if the store is no longer held.
func Withhold(ctx context.Context, db *sql.DB, key AliasKey, ids []int64) (stillHeld bool, err error) {
	return sql.Value[bool](ctx, db, query("brake/withhold"), key.Store, key.Kind, ids)
}

// CountWithheld counts the ids whose writes were stopped, once for each store.
func CountWithheld(ctx context.Context, db *sql.DB) (int64, error) {
	return sql.Value[int64](ctx, db, query("brake/count_withheld"))
}

// WithheldAmong returns those of some ids of which the brake has stopped a write.
func WithheldAmong(ctx context.Context, db *sql.DB, kind event.Kind, ids []int64) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("brake/withheld_among"), kind, ids)
}

// IsWithheld is WithheldAmong for one id.
func IsWithheld(ctx context.Context, db *sql.DB, kind event.Kind, id int64) (bool, error) {
	withheld, err := WithheldAmong(ctx, db, kind, []int64{id})
	return len(withheld) > 0, err
}

// Release ends the hold on a store, and reports its withheld ids again. They meet the brake anew, since the
// database may go bad once more before they are written.
func Release(ctx context.Context, db *sql.DB, store int64) error {
	var batch sql.Batch
	batch.Add(query("brake/end_hold"), store)
	batch.Add(query("brake/report_withheld"), store)
	return db.Send(ctx, "brake/release", &batch)
}

// BrakeStanding is what `wait` must know of the brake, as of one instant.
type BrakeStanding struct {
	Holds      []Harm
	ReleasedAt *time.Time // the latest release of any store
}

// ReleasedSince reports whether a release may have put changes into the outbox after the brake stood as earlier.
func (s BrakeStanding) ReleasedSince(earlier BrakeStanding) bool {
	return s.ReleasedAt != nil && (earlier.ReleasedAt == nil || !s.ReleasedAt.Equal(*earlier.ReleasedAt))
}

// ReadBrakeStanding reads the BrakeStanding.
func ReadBrakeStanding(ctx context.Context, db *sql.DB) (BrakeStanding, error) {
	return sql.Row[BrakeStanding](ctx, db, query("brake/standing"))
}

// IsForced reports whether a person has forced a run of a store that has not ended.
func IsForced(ctx context.Context, db *sql.DB, store int64) (bool, error) {
	return sql.Value[bool](ctx, db, query("brake/forced"), store)
}

// NotHeld is the error of forcing a store that the brake does not hold.
type NotHeld int64

func (store NotHeld) Error() string {
	return fmt.Sprintf("the brake does not hold store %d, so no store was released", int64(store))
}

// ForceHeld queues a forced rebuild of some held stores, or of all if none is named, and returns those. A rebuild
// also brings in what nobody has reported. The stores stay held until its swap, so cancelling it changes nothing.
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
	// The run is marked automatic so that it does not fail on an alias that another indexer has.
	_, err = RequestRun(ctx, db, RunRequest{Operation: Rebuild, Stores: stores, Reason: "`resume --force` released the brake", Automatic: true, Force: true})
	return stores, err
}
