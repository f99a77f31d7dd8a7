package edits

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tidelta/internal/retry"
	"tidelta/internal/testing/testbed"
)

// SlowSwings is SQL for a trigger that delays Swing's bulk batch just before that batch writes to the ledger. The trigger fires
// on the id -1200, which only Swing reports. That id is written first, so the batch has locked no ledger row while it sleeps.
var SlowSwings = testbed.OnLedger("BEFORE INSERT", `
	IF NEW.source_id = -1200 AND current_setting('swing.slept', true) IS DISTINCT FROM 'yes' THEN
		PERFORM set_config('swing.slept', 'yes', true), pg_sleep(1);
	END IF`)

// Database is a pgx connection or connection pool.
type Database interface {
	Exec(context.Context, string, ...any) (pgconn.CommandTag, error)
	QueryRow(context.Context, string, ...any) pgx.Row
}

// Swing renames an entry from A to B and back to A, to provoke a race on the ledger. A batch in the bulk lane reads B, and
// SlowSwings delays that batch. A batch in the live lane then reads A, and skips the entry as unchanged. The delayed batch must
// not write B afterwards.
func Swing(ctx context.Context, db Database, entry int64) error {
	// Turn triggers off. Otherwise capture would report the name B in the live lane, and only the bulk batch should read B.
	_, err := db.Exec(ctx, fmt.Sprintf(`SET LOCAL session_replication_role = replica;
		UPDATE catentdesc SET name = '~' || name WHERE catentry_id = %[1]d AND length(name) < 100;
		INSERT INTO ti_delta_catentry SELECT 10001, id, 'U' FROM (SELECT generate_series(-1200, -1100) UNION SELECT %[1]d) feed (id)
		ON CONFLICT DO NOTHING`, entry))
	if err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	// A timeout is not an error: if the test has broken a server, the bulk batch may never start.
	_ = retry.Poll(waiting, 20*time.Millisecond, func() (sleeps bool, err error) {
		err = db.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep')").Scan(&sleeps)
		return sleeps, err
	})
	_, err = db.Exec(ctx, fmt.Sprintf(`UPDATE catentdesc SET name = ltrim(name, '~') WHERE catentry_id = %[1]d;
		INSERT INTO ti_delta_catentry VALUES (10001, %[1]d, 'U') ON CONFLICT DO NOTHING`, entry))
	return err
}

// CategorySwing returns two transactions: one renames a category from A to B, and the other renames it back. This provokes a
// race in which the documents of the category's entries get the name B, while the category's own documents never do.
func CategorySwing(category int64) (there, back string) {
	const edit = `UPDATE catgrpdesc SET name = %s WHERE catgroup_id = %d AND length(name) < 100;
		INSERT INTO ti_delta_catgroup VALUES (10001, %[2]d, 'U') ON CONFLICT DO NOTHING`
	return fmt.Sprintf(edit, "'~' || name", category), fmt.Sprintf(edit, "ltrim(name, '~')", category)
}
