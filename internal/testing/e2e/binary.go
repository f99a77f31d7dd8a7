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

// Main is the TestMain of each end-to-end package. It builds tidelta, with the race detector if the tests use it. The binary has
// a fixed path, so the packages share one build. Set the variable TEST_BINARY to test another binary instead, for example to
// check that a new test fails on an earlier release.
func Main(m *testing.M) {
	Binary = os.Getenv("TEST_BINARY")
	if Binary != "" {
		os.Exit(m.Run())
	}
	Binary = testbed.Path("bin", "e2e"+strings.ReplaceAll(raceFlag(), "=", "-"), "tidelta")
	if err := os.MkdirAll(filepath.Dir(Binary), 0o755); err != nil {
		panic(err)
	}
	// Test packages run in parallel, so a lock keeps them from writing the binary at the same time.
	build := exec.Command("flock", Binary+".lock", "go", "build", raceFlag(), "-buildvcs=false", "-ldflags=-w", "-o", Binary, "./cmd/tidelta")
	build.Dir, build.Stderr = testbed.Path(), os.Stderr
	if err := build.Run(); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func raceFlag() string {
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("-race=%t", info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}
