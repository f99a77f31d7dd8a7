package wait

import (
	"context"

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
		if _, err := Round(ctx, db, state.Braking); err != nil {
			return err
		}
		if err := reported(ctx, db, kafka); err != nil {
			return err
		}
	}
}
