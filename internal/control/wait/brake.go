package wait

import (
	"context"

	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Changes returns once every change reported before the call has been written and refreshed with its
// dependents, or is held by the brake. It does not wait for rebuilds, attachments or transactions that
// are still open.
func Changes(ctx context.Context, db *sql.DB, kafka *producer.Producer) error {
	before, err := state.ReadBrakeStanding(ctx, db)
	if err != nil {
		return err
	}
	if err := reported(ctx, db, kafka); err != nil {
		return err
	}
	after, err := state.ReadBrakeStanding(ctx, db)
	if err != nil || len(after.Holds) == 0 && !after.ReleasedSince(before) {
		return err
	}
	// A store that is held is weighed once more, as the database may have been mended. Its release reports what was withheld.
	if _, err := Round(ctx, db, state.Braking); err != nil {
		return err
	}
	return reported(ctx, db, kafka)
}
