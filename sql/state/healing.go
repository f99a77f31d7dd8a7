package state

import (
	"context"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// Healing is the progress of the background healing job.
type Healing struct {
	Kind     event.Kind `json:"kind,omitempty"` // empty between passes
	After    int64      `json:"after,string"`
	Checked  int64      `json:"checked"` // documents checked in the current or last pass
	Healed   int64      `json:"healed"`  // documents healed in all passes
	Passes   int64      `json:"passes"`
	PassedAt *time.Time `json:"passed_at,omitempty"`
}

// ReadHealing reads healing's position and counts.
func ReadHealing(ctx context.Context, db *sql.DB) (Healing, error) {
	return sql.Row[Healing](ctx, db, query("healing/read"))
}

// AdvanceHealing saves healing's position, so that an interrupted pass can resume from there.
func AdvanceHealing(ctx context.Context, db *sql.DB, kind event.Kind, after, checked int64) error {
	return db.Do(ctx, query("healing/advance"), kind, after, checked)
}

// CountHealed adds to the count of healed documents.
func CountHealed(ctx context.Context, db *sql.DB, documents int) error {
	return db.Do(ctx, query("healing/count"), documents)
}

// FinishHealing records the end of a pass over all documents.
func FinishHealing(ctx context.Context, db *sql.DB) error { return db.Do(ctx, query("healing/finish")) }
