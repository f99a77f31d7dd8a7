package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/testbed"
)

// Binary is the path of the tidelta that Main built.
var Binary string

// Main is the TestMain of each area. It builds tidelta with the race detector if the tests have it,
// and to a fixed path, so that an area that finds the binary up to date skips the link.
// TEST_BINARY names another binary, as to see a new test fail on an older release.
func Main(m *testing.M) {
	Binary = os.Getenv("TEST_BINARY")
	if Binary != "" {
		os.Exit(m.Run())
	}
	Binary = testbed.Path("bin", "e2e"+strings.ReplaceAll(raceFlag(), "=", "-"), "tidelta")
	if err := os.MkdirAll(filepath.Dir(Binary), 0o755); err != nil {
		panic(err)
	}
	// Areas run side by side, and must not write the file at once.
	build := exec.Command("flock", Binary+".lock", "go", "build", raceFlag(), "-ldflags=-w", "-o", Binary, "./cmd/tidelta")
	build.Dir, build.Stderr = testbed.Path(), os.Stderr
	if err := build.Run(); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// raceFlag builds with the race detector if the tests have it.
func raceFlag() string {
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("-race=%t", info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}
