package e2e

import (
	"os"
	"os/exec"
	"path/filepath"

	"tidelta/internal/testing/testbed"
)

// Release is the git commit of a tidelta release. Every later binary must be able to take over that release's data.
type Release string

const (
	FirstRelease  Release = "d7b6c05ca640" // schema 1, document format 1
	SecondRelease Release = "b55ffa0a9547" // schema 10, document format 2
)

// buildReleased is a shell script that builds an earlier release. Its arguments are the output path, the commit and the race
// flag. To reuse Go's build cache, it always unpacks into the same folder, and uses the same race flag as the tests.
const buildReleased = `set -euo pipefail
[[ -x $1 ]] && exit
source=$1.source
trap 'rm -rf "$source"' EXIT
mkdir -p "$source"
git archive "$2" | tar -x -C "$source"
go build -C "$source" "$3" -buildvcs=false -ldflags=-w -o "$1.new" ./cmd/tidelta
mv "$1.new" "$1"`

// Released returns a copy of the Shop that runs an earlier release's binary. The binary is built once, from the git history.
func (s *Shop) Released(release Release) *Shop {
	s.t.Helper()
	releasedCommit := string(release)
	released := s.With()
	released.binary = testbed.Path("bin", "released-"+releasedCommit, "tidelta")
	testbed.Must(s.t, os.MkdirAll(filepath.Dir(released.binary), 0o755))
	build := exec.Command("flock", released.binary+".lock", "bash", "-c", buildReleased, "build", released.binary, releasedCommit, raceFlag())
	build.Dir = testbed.Path()
	if output, err := build.CombinedOutput(); err != nil {
		s.t.Fatalf("cannot build the release %s, which needs a clone with its history (git fetch --unshallow): %v\n%s", releasedCommit, err, output)
	}
	return released
}
