package sql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
	"tidelta/transforms"
)

// AnyOffer is an offer's price, or an offer that has none. Each further field is zero unless it
// keeps the offer from counting.
type AnyOffer struct {
	transforms.OfferRow
	Unpublished                    bool
	Starts, Ended, MinimumQuantity string
}

// AllOffers reads the offers of some entries, including those that documents leave out.
func (s *Snapshot) AllOffers(ctx context.Context, entries []int64) ([]AnyOffer, error) {
	return read(ctx, s, pgx.RowToStructByPos[AnyOffer], "explain/offers", entries, s.Now)
}

// WaitingChange is a change that has not reached Kafka.
type WaitingChange struct {
	Place string
	ID    int64
}

// WaitingChanges finds the changes of some ids in a delta table and in the outbox.
func (db *DB) WaitingChanges(ctx context.Context, table DeltaTable, ids []int64) ([]WaitingChange, error) {
	return all(ctx, db, pgx.RowToStructByPos[WaitingChange], table.named("explain/waiting"), ids)
}

// DeadLetterOf returns the dead letter of an id, or ErrNotFound.
func (db *DB) DeadLetterOf(ctx context.Context, kind event.Kind, id int64) (DeadLetter, error) {
	return one(ctx, db, pgx.RowToStructByPos[DeadLetter], "explain/dead_letter", kind, id)
}
