package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// harmMemory is how long harm counts towards the brake's limit. It covers one night's load, but not two.
const harmMemory = 12 * time.Hour

// Harmed is an entry or category that was harmed by a write that passed the brake.
type Harmed struct {
	ID     int64
	Before []byte // fields of a displayable document before the harm
	Intact bool   `db:"-"` // Before shows no earlier harm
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

// CountHarmed counts the ids of an alias that were harmed after a time. It stops counting at limit.
func CountHarmed(ctx context.Context, db *sql.DB, key AliasKey, after time.Time, limit int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("harmed/count"), key.Store, key.Kind, after, limit)
}

// SampleHarmed returns the recorded harm to the given ids, and to a random share of all ids.
func SampleHarmed(ctx context.Context, db *sql.DB, key AliasKey, ids []int64, share float64) ([]Harmed, error) {
	return sql.Rows[Harmed](ctx, db, query("harmed/sample"), key.Store, key.Kind, ids, share)
}

// ForgetHarmed forgets the harm to a store, once an operator has accepted that harm.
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

// SetHarmedShare records a store's latest harmed share.
func SetHarmedShare(ctx context.Context, db *sql.DB, store int64, share float64) error {
	return db.Do(ctx, query("harmed/set_share"), store, share)
}

// AskForWeighing asks the brake's next review to measure a store's harm.
func AskForWeighing(ctx context.Context, db *sql.DB, store int64) error {
	return db.Do(ctx, query("harmed/ask"), store)
}

// HarmedShares lists the stores that are harmed or wait to be measured, the worst first.
func HarmedShares(ctx context.Context, db *sql.DB) ([]HarmedShare, error) {
	return sql.Rows[HarmedShare](ctx, db, query("harmed/shares"))
}
