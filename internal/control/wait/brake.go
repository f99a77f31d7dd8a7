package wait

import (
	"context"
	"time"

	"tidelta/internal/retry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Changes returns once every change committed before the call has been written and refreshed with its
// dependents, or is held by the brake. It does not wait for rebuilds, attachments or transactions that
// are still open.
func Changes(ctx context.Context, db *sql.DB, kafka *producer.Producer) error {
	if err := reported(ctx, db, kafka); err != nil {
		return err
	}
	drained, err := db.Now(ctx)
	if err != nil {
		return err
	}
	// A store that is held is weighed once more, as the database may have been mended.
	for reviewed := false; ; reviewed = true {
		work, err := state.OutstandingAtBrake(ctx, db, drained)
		if err != nil || !work.Pending && (reviewed || !work.Holds) {
			return err
		}
		if reviewed { // the brake is waiting for the load to end
			if err := retry.Sleep(ctx, 500*time.Millisecond); err != nil {
				return &Outstanding{"a load to end: the brake defers its harm until it has stopped for TIDELTA_BRAKE_PAUSE", err}
			}
		}
		if _, err := Round(ctx, db, state.Braking); err != nil {
			return err
		}
		if err := reported(ctx, db, kafka); err != nil {
			return err
		}
	}
}
