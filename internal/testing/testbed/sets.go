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

// Long marks a test that takes minutes. The call must be the test's first statement, where scripts/long-tests finds
// it for the Makefile. A plain `go test` skips the test unless TEST_LONG is set.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() || os.Getenv("TEST_LONG") == "" {
		t.Skip("this test takes minutes: set TEST_LONG=1, or run `make test-long test-mirror`")
	}
}
