package adopt

import (
	"os/exec"
	"strings"
	"testing"

	"tidelta/internal/testing/testbed"
)

func TestGoInstallFromACloneReportsItsCommitOrTag(t *testing.T) {
	testbed.Long(t)
	work := t.TempDir()
	shell := func(commands string) string {
		t.Helper()
		script := exec.Command("bash", "-euc", commands, "bash", testbed.Path())
		script.Dir = work
		output, err := script.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", commands, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	installedVersion := func() string {
		t.Helper()
		// -buildvcs=auto is Go's default, which the machine's GOFLAGS may have turned off.
		shell(`GOBIN="$PWD" go install -C clone -buildvcs=auto ./cmd/tidelta`)
		return shell("./tidelta version")
	}

	shell(`git clone --quiet --no-tags "$1" clone`)
	if got, commit := installedVersion(), shell("git -C clone rev-parse --short=12 HEAD"); !strings.HasSuffix(got, commit) {
		t.Errorf("a clean clone at %s reports %q", commit, got)
	}
	shell("git -C clone tag v1.2.3 && echo >> clone/README.md")
	if got, want := installedVersion(), "tidelta v1.2.3+dirty"; got != want {
		t.Errorf("a tagged clone with a change reports %q, want %q", got, want)
	}
}
