package leader

import (
	"context"
	"strings"
	"testing"
	"time"

	"tidelta/internal/retry"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
)

func TestElectionThatFailsIsReportedAndGoesOn(t *testing.T) {
	database := testbed.NewDatabase(t)
	db, err := sql.Open(t.Context(), sql.Config{URL: database.Role("REVOKE EXECUTE ON FUNCTION pg_try_advisory_lock(int, int) FROM PUBLIC -- %[1]s")})
	testbed.Must(t, err)
	defer db.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	var retries retry.Tracker
	ended := make(chan error, 1)
	go func() {
		ended <- Lead(ctx, db, &retries, func(context.Context) error { return retry.Fatal(context.Canceled) })
	}()
	testbed.Must(t, retry.Poll(ctx, 10*time.Millisecond, func() (bool, error) {
		return strings.Contains(strings.Join(retries.List(), ""), "permission denied"), nil
	}))
	database.Exec("GRANT EXECUTE ON FUNCTION pg_try_advisory_lock(int, int) TO PUBLIC")
	if err := <-ended; !retry.IsFatal(err) || len(retries.List()) > 0 {
		t.Errorf("want the work's error and no failure left, got %v and %q", err, retries.List())
	}
}
