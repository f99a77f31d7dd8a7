package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// HarmMemory is how long harm counts towards the brake's limit: a night's load, but not two nights'.
const HarmMemory = 12 * time.Hour

// Harmed is an entry or a category that the brake has let a reported change harm.
type Harmed struct {
	ID      int64
	Listing []byte // the fields of a displayable document before that
	Whole   bool   `db:"-"` // that listing shows no earlier harm
}

// NoteHarmed remembers things of an alias.
func NoteHarmed(ctx context.Context, db *sql.DB, key AliasKey, things []Harmed) error {
	if len(things) == 0 {
		return nil
	}
	ids, listings, whole := make([]int64, len(things)), make([][]byte, len(things)), make([]bool, len(things))
	for i, thing := range things {
		ids[i], listings[i], whole[i] = thing.ID, thing.Listing, thing.Whole
	}
	return db.Do(ctx, query("harmed/note"), key.Store, key.Kind, ids, listings, whole)
}

// CountHarmed counts the things of an alias that were harmed after a time, but stops at most.
func CountHarmed(ctx context.Context, db *sql.DB, key AliasKey, after time.Time, most int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("harmed/count"), key.Store, key.Kind, after, most)
}

// SampleHarmed returns the remembered things that are among ids, and a share of all, drawn evenly.
func SampleHarmed(ctx context.Context, db *sql.DB, key AliasKey, ids []int64, share float64) ([]Harmed, error) {
	return sql.Rows[Harmed](ctx, db, query("harmed/sample"), key.Store, key.Kind, ids, share)
}

// ForgetHarmed is for when a person has accepted the harm to a store.
func ForgetHarmed(ctx context.Context, db *sql.DB, store int64) error {
	return db.Do(ctx, query("harmed/forget"), store)
}

// ExpireHarmed forgets what is older than HarmMemory, except in the stores that are held.
func ExpireHarmed(ctx context.Context, db *sql.DB) error {
	return db.Do(ctx, query("harmed/expire"), HarmMemory)
}

// HarmedShare is how much of a store the database harms, against the store at its best within HarmMemory.
type HarmedShare struct {
	Store int64   `json:"store"`
	Share float64 `json:"share"`
}

// SetHarmedShare records the result of a weighing.
func SetHarmedShare(ctx context.Context, db *sql.DB, store int64, share float64) error {
	return db.Do(ctx, query("harmed/set_share"), store, share)
}

// AskForWeighing has the leader's next review weigh a store.
func AskForWeighing(ctx context.Context, db *sql.DB, store int64) error {
	return db.Do(ctx, query("harmed/ask"), store)
}

// HarmedShares lists the stores in which the latest weighing found harm, the worst first, and those that await one.
func HarmedShares(ctx context.Context, db *sql.DB) ([]HarmedShare, error) {
	return sql.Rows[HarmedShare](ctx, db, query("harmed/shares"))
}
