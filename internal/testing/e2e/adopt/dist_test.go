package adopt

import (
	"debug/buildinfo"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/markdown"
	"tidelta/internal/testing/testbed"
)

// The test builds without the Makefile's STATIC flags, because they would recompile every dependency. Without those
// flags the binary contains the path of the cloned repository. So the test deletes the clone, to prove that the
// binary reads nothing from it.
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
	archive := filepath.Join(work, "archive")
	_, err = os.Stat(filepath.Join(archive, "deploy", "tidelta.service"))
	testbed.Must(t, err)
	t.Run("the archive has no dead link", func(t *testing.T) { expectNoDeadLink(t, archive) })
	t.Run("the archive has the licence of each module in its binary", func(t *testing.T) { expectLicences(t, archive) })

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

// filesBelow lists the files in a folder and its subfolders, as paths relative to the folder.
func filesBelow(t *testing.T, folder string) (files []string) {
	testbed.Must(t, fs.WalkDir(os.DirFS(folder), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		return err
	}))
	return files
}

func expectNoDeadLink(t *testing.T, archive string) {
	// Skip third-party/, whose files are copied unchanged and may have dead links.
	pages := slices.DeleteFunc(filesBelow(t, archive), func(file string) bool {
		return !strings.HasSuffix(file, ".md") || strings.HasPrefix(file, "third-party/")
	})
	if !slices.Contains(pages, "README.md") {
		t.Fatalf("the archive's pages are %v", pages)
	}
	for _, page := range pages {
		dead, err := markdown.DeadLinks(os.DirFS(archive), page)
		testbed.Must(t, err)
		for _, link := range dead {
			t.Error(link)
		}
	}
}

func expectLicences(t *testing.T, archive string) {
	info, err := buildinfo.ReadFile(filepath.Join(archive, "tidelta"))
	testbed.Must(t, err)
	folders := []string{"go"}
	for _, module := range info.Deps {
		folders = append(folders, module.Path)
	}
	files := strings.Join(filesBelow(t, filepath.Join(archive, "third-party")), "\n")
	for _, folder := range folders {
		if !regexp.MustCompile(`(?im)^` + regexp.QuoteMeta(folder) + `/.*(licen[cs]e|copying)`).MatchString(files) {
			t.Errorf("third-party/%s has no licence", folder)
		}
	}
}
