package sql

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
)

// Healing is how far background healing has got.
type Healing struct {
	Kind     event.Kind `json:"kind,omitempty"` // empty between passes
	After    int64      `json:"after,string"`
	Checked  int64      `json:"checked"` // documents, in the pass under way or the last one
	Healed   int64      `json:"healed"`  // documents, ever
	Passes   int64      `json:"passes"`
	PassedAt *time.Time `json:"passed_at,omitempty"`
}

// Healing reads the state.
func (db *DB) Healing(ctx context.Context) (Healing, error) {
	return one(ctx, db, pgx.RowToStructByPos[Healing], "healing/read")
}

// AdvanceHealing records where a pass would resume.
func (db *DB) AdvanceHealing(ctx context.Context, kind event.Kind, after, checked int64) error {
	return db.do(ctx, "healing/advance", kind, after, checked)
}

// CountHealed adds to the documents healed.
func (db *DB) CountHealed(ctx context.Context, documents int) error {
	return db.do(ctx, "healing/count", documents)
}

// FinishHealing records the end of a pass.
func (db *DB) FinishHealing(ctx context.Context) error { return db.do(ctx, "healing/finish") }
