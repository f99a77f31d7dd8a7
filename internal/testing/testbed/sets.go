package testbed

import (
	"os"
	"testing"
)

// NeedsServers skips a test under -short, which is how `make test-unit` runs.
func NeedsServers(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test needs a server: run `make test`")
	}
}

// Setting returns a server's address from the environment. If the variable is not set, the test fails rather than
// skips, because a skipped test looks as if it had passed. Only -short skips the test.
func Setting(t testing.TB, name string) string {
	t.Helper()
	NeedsServers(t)
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf(`%s is not set: run "make test", or "scripts/services up" and then eval "$(scripts/services env)"`, name)
	}
	return value
}

// Long marks a test that takes minutes. A plain `go test` skips such a test unless TEST_LONG is set. Call Long in the test's
// first statement, because scripts/long-tests looks there when it lists these tests for the Makefile.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() || os.Getenv("TEST_LONG") == "" {
		t.Skip("this test takes minutes: set TEST_LONG=1, or run `make test-long test-mirror`")
	}
}
