// Package platforms tests the files in deploy/, and tidelta on engines that restrict what it may do.
package platforms

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(testbed.Path(path))
	testbed.Must(t, err)
	return string(content)
}

// The matches function returns the first capturing group of each regexp match in a repository file. No match fails the test.
func matches(t *testing.T, path, pattern string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(read(t, path), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s", path, pattern)
	}
	return found
}

// statusOf returns 0 if the request fails.
func statusOf(instance *e2e.Process, path string) int {
	response, err := http.Get("http://" + instance.Address + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("systemd is not installed")
	}
	for _, name := range []string{"tidelta.service", "tidelta-query.service"} {
		unit := filepath.Join(t.TempDir(), name)
		testbed.Must(t, os.WriteFile(unit, []byte(strings.Replace(read(t, "deploy/"+name), "/usr/local/bin/tidelta", e2e.Binary, 1)), 0o644))
		// The exit code is not enough, because systemd-analyze exits 0 after a warning. It also warns about the machine's own
		// units, so only output that mentions "tidelta" fails the test.
		if output, err := exec.Command("systemd-analyze", "verify", "--man=no", unit).CombinedOutput(); err != nil || strings.Contains(string(output), "tidelta") {
			t.Errorf("%v: %s", err, output)
		}
	}
}

func TestTheUnitRestartsACrashButNotAWrongSetting(t *testing.T) {
	testbed.Must(t, syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}))
	shop := e2e.NewShop(t)
	for _, setting := range matches(t, "deploy/tidelta.service", `(?m)^Environment=(.*)`) {
		shop.Set(strings.SplitN(setting, "=", 2)...)
	}
	final := matches(t, "deploy/tidelta.service", `(?m)^RestartPreventExitStatus=(.*)`)[0]
	if code := shop.With("TIDELTA_DELTAS", "both").Run("run").Code; strconv.Itoa(code) != final {
		t.Errorf("a wrong setting exits %d, so systemd would restart it", code)
	}

	instance := shop.With("TIDELTA_DATABASE_URL", "postgres://"+e2e.FreeAddress(t)+"/shop").Start()
	e2e.Eventually(t, "it has started", func() bool { return statusOf(instance, "/healthz") != 0 })
	instance.Signal(syscall.SIGSEGV) // Go's runtime then exits with the same code as after a panic
	if code := instance.Exit(); code == 0 || strconv.Itoa(code) == final {
		t.Errorf("a crash exits %d, so systemd would not restart it", code)
	}
}

func TestKubernetesKeepsTheConsoleInAnEngineOutage(t *testing.T) {
	instance := e2e.NewShop(t).With("TIDELTA_SEARCH_URL", "http://"+e2e.FreeAddress(t)).Start()
	e2e.Eventually(t, "it knows of the outage", func() bool { return strings.Contains(instance.Log(), "cannot reach the search engine") })
	for _, path := range append(matches(t, "deploy/kubernetes.yaml", `httpGet: \{path: ([^,]+),`), "/") {
		if status := statusOf(instance, path); status != http.StatusOK {
			t.Errorf("%s gives %d", path, status)
		}
	}
}
