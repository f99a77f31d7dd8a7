package sql

import (
	"testing"

	"tidelta/internal/testing/testbed"
)

func TestFailuresLeaveTheConnectionFitForUse(t *testing.T) {
	database := testbed.NewDatabase(t)
	db, err := Open(t.Context(), Config{URL: database.URL, Tables: []string{"catentry"}})
	testbed.Must(t, err)
	defer db.Close()
	testbed.Must(t, db.Migrate(t.Context(), "auth"))

	t.Run("a value that cannot be scanned is the data's fault", func(t *testing.T) {
		if _, err := Value[int64](t.Context(), db, Query{"null", "SELECT NULL::bigint"}); !IsDataError(err) {
			t.Errorf("%v is not a data error", err)
		}
	})

	t.Run("a locked table costs no connection, and leaves the ticket lock free", func(t *testing.T) {
		shop, nothing := database.In(t), func(*Snapshot) error { return nil }
		testbed.Must(t, db.WithTicket(t.Context(), nothing))
		opened := db.pool.Stat().NewConnsCount()
		shop.Exec("BEGIN; LOCK TABLE catentry")
		if err := db.WithTicket(t.Context(), nothing); Code(err) != LockNotAvailable {
			t.Errorf("want a refused lock, got %v", err)
		}
		if shop.Int("SELECT pg_try_advisory_xact_lock(1953064037, 1)::int") == 0 {
			t.Error("the ticket lock is still held")
		}
		shop.Exec("ROLLBACK")
		testbed.Must(t, db.WithTicket(t.Context(), nothing))
		if more := db.pool.Stat().NewConnsCount() - opened; more > 0 {
			t.Errorf("it opened %d more connections", more)
		}
	})
}
