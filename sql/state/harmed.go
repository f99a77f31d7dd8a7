package state

import (
	"context"
	"time"

	"tidelta/sql"
)

// HarmMemory is how long harm counts towards the brake's limit: a night's load, but not two nights'.
const HarmMemory = 12 * time.Hour

// Harmed is a thing that a reported change has harmed, or would have if the brake had not deferred it.
type Harmed struct {
	ID      int64
	Listing []byte // the fields of a displayable document before that
}

// NoteHarmed remembers things of an alias. One that is remembered already keeps its first listing.
func NoteHarmed(ctx context.Context, db *sql.DB, key AliasKey, things []Harmed, live bool) error {
	ids, listings := make([]int64, len(things)), make([][]byte, len(things))
	for i, thing := range things {
		ids[i], listings[i] = thing.ID, thing.Listing
	}
	return db.Do(ctx, query("harmed/note"), key.Store, key.Kind, live, ids, listings)
}

// CountHarmed counts the things of an alias that were harmed within some time, but stops at most.
func CountHarmed(ctx context.Context, db *sql.DB, key AliasKey, within time.Duration, most int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("harmed/count"), key.Store, key.Kind, false, within, most)
}

// CountHarmedLive is CountHarmed for live changes alone.
func CountHarmedLive(ctx context.Context, db *sql.DB, key AliasKey, within time.Duration, most int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("harmed/count"), key.Store, key.Kind, true, within, most)
}

// CountLetThrough is CountHarmed without the things whose writes are deferred.
func CountLetThrough(ctx context.Context, db *sql.DB, key AliasKey, within time.Duration, most int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("harmed/count_let_through"), key.Store, key.Kind, within, most)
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
