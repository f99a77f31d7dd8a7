package adopt

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// STATIC is emptied because its flags would have every dependency compiled again, which takes
// minutes. Without -trimpath the binary also knows where the checkout was, and could lean on it.
func TestTheArchiveAndGoInstallEachIndexWithoutTheCheckout(t *testing.T) {
	testbed.Long(t)
	work := t.TempDir()
	script := exec.Command("bash", "-euc", `
		git clone --quiet "$1" clone
		make -C clone dist VERSION=1.2.3 STATIC= PLATFORMS="$(go env GOOS)/$(go env GOARCH)"
		(cd clone/dist && shasum -a 256 -c SHA256SUMS)
		mkdir archive && tar -xzf clone/dist/*.tar.gz -C archive --strip-components 1
		GOBIN="$PWD/installed" go install -C clone ./cmd/tidelta
		rm -rf clone
		archive/tidelta version`, "bash", testbed.Path())
	script.Dir = work
	log, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	expectText(t, string(log), "tidelta 1.2.3")
	_, err = os.Stat(filepath.Join(work, "archive", "deploy", "tidelta.service"))
	testbed.Must(t, err)

	defer func(built string) { e2e.Binary = built }(e2e.Binary)
	t.Chdir(work)
	for _, from := range []string{"archive", "installed"} {
		t.Run(from, func(t *testing.T) {
			e2e.Binary = filepath.Join(work, from, "tidelta")
			shop, _ := e2e.Indexed(t, testbed.Sample())
			shop.ExpectModel()
		})
	}
}
