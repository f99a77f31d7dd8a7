package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"tidelta/internal/testbed"
)

// Binary is the path of the tidelta that Main built.
var Binary string

// Main is the TestMain of each area. It builds tidelta with the race detector if the tests have it.
func Main(m *testing.M) {
	info, _ := debug.ReadBuildInfo()
	run(m, info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}

// MainWithoutRace is Main for an area whose work the race detector would slow too much.
func MainWithoutRace(m *testing.M) { run(m, false) }

func run(m *testing.M, race bool) {
	folder, err := os.MkdirTemp("", "tidelta-e2e")
	if err != nil {
		panic(err)
	}
	Binary = filepath.Join(folder, "tidelta")
	build := exec.Command("go", "build", fmt.Sprintf("-race=%t", race), "-ldflags=-w", "-o", Binary, "./cmd/tidelta")
	build.Dir, build.Stderr = testbed.Path(), os.Stderr
	code := 1
	if build.Run() == nil {
		code = m.Run()
	}
	_ = os.RemoveAll(folder)
	os.Exit(code)
}
