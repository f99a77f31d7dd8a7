package testbed

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The test runs itself again in a child process with an empty environment, and the child asks for a database.
func TestWithoutServersATestSkipsUnderShortAndFailsOtherwise(t *testing.T) {
	const isChild = "TEST_CHILD"
	if os.Getenv(isChild) != "" {
		NewEmptyDatabase(t)
		return
	}
	for flag, want := range map[string]string{"-test.short=true": "--- SKIP", "-test.short=false": "TIDELTA_DATABASE_URL is not set"} {
		child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", flag)
		child.Env = []string{isChild + "=1"}
		if output, err := child.CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("with %s, want %q in the output, got %v and\n%s", flag, want, err, output)
		}
	}
}
