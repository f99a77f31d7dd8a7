package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// harmMemory is how long harm counts towards the brake's limit. It spans one nightly data load, but not two.
const harmMemory = 12 * time.Hour

// Harmed is an entry or category that the brake allowed to be deleted, hidden or left without a price.
type Harmed struct {
	ID     int64
	Before []byte // the fields that the brake compares, as they were before the harm
	// Intact is set if the entry had a valid price in Before. If the entry was harmed earlier too, NoteHarmed
	// replaces the stored Before only if Intact is set, so that damaged fields never overwrite good ones.
	Intact bool `db:"-"`
}

// NoteHarmed records harm, so that it counts towards the brake's limit later.
func NoteHarmed(ctx context.Context, db *sql.DB, key AliasKey, harmed []Harmed) error {
	if len(harmed) == 0 {
		return nil
	}
	ids, befores, intact := make([]int64, len(harmed)), make([][]byte, len(harmed)), make([]bool, len(harmed))
	for i, h := range harmed {
		ids[i], befores[i], intact[i] = h.ID, h.Before, h.Intact
	}
	return db.Do(ctx, query("harmed/note"), key.Store, key.Kind, ids, befores, intact)
}

// CountHarmed counts an index's ids that were harmed after the given time. It stops counting at limit.
func CountHarmed(ctx context.Context, db *sql.DB, key AliasKey, after time.Time, limit int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("harmed/count"), key.Store, key.Kind, after, limit)
}

// SampleHarmed returns the Harmed records of the given ids, plus a pseudo-random sample of all the alias's Harmed records.
// The share parameter is the fraction to sample, from 0 to 1.
func SampleHarmed(ctx context.Context, db *sql.DB, key AliasKey, ids []int64, share float64) ([]Harmed, error) {
	return sql.Rows[Harmed](ctx, db, query("harmed/sample"), key.Store, key.Kind, ids, share)
}

// ForgetHarmed deletes a store's Harmed records. Call it once an operator has accepted the harm.
func ForgetHarmed(ctx context.Context, db *sql.DB, store int64) error {
	return db.Do(ctx, query("harmed/forget"), store)
}

// ExpireHarmed forgets the harm that is older than harmMemory, except in held stores.
func ExpireHarmed(ctx context.Context, db *sql.DB) error {
	return db.Do(ctx, query("harmed/expire"), harmMemory)
}

// HarmedShare is the fraction of a store's entries that were harmed within harmMemory.
type HarmedShare struct {
	Store int64   `json:"store"`
	Share float64 `json:"share"`
}

// SetHarmedShare records the latest measurement of a store's HarmedShare.
func SetHarmedShare(ctx context.Context, db *sql.DB, store int64, share float64) error {
	return db.Do(ctx, query("harmed/set_share"), store, share)
}

// AskForWeighing makes the brake measure a store's harm in its next periodic review.
func AskForWeighing(ctx context.Context, db *sql.DB, store int64) error {
	return db.Do(ctx, query("harmed/ask"), store)
}

// HarmedShares returns the HarmedShare of each store that has harmed entries, or that the brake has yet to measure.
// The largest share comes first.
func HarmedShares(ctx context.Context, db *sql.DB) ([]HarmedShare, error) {
	return sql.Rows[HarmedShare](ctx, db, query("harmed/shares"))
}
