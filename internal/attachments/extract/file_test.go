//go:build unix

package extract

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func TestPathsAreFoundAsPeopleTypeThem(t *testing.T) {
	root := t.TempDir()
	writeFile(t, root+"/Shop/User Guides/Café 100%.TXT", "guide")
	must(t, os.Symlink("User Guides", root+"/Shop/current"))
	e := newExtractor(t, Options{Root: root})
	for _, loc := range []Location{
		{Directory: "Shop", Path: "User Guides/Café 100%.TXT"},
		{Directory: "Shop", Path: "/User Guides//Café 100%.TXT"},
		{Directory: "Shop", Path: `\User Guides\Café 100%.TXT`},
		{Directory: `\Shop\  `, Path: " ./User Guides/Café 100%.TXT\r\n"},
		{Directory: "", Path: "Shop/User Guides/Café 100%.TXT"},
		{Directory: "Shop", Path: "../Shop/current/Café 100%.TXT"},
	} {
		content, err := e.Fetch(t.Context(), loc)
		if err != nil || string(content.Data) != "guide" || content.SHA256 != sha256.Sum256([]byte("guide")) {
			t.Errorf("%#v: got %+v, %v", loc, content, err)
		}
	}
}

func TestNothingOutsideTheRootIsRead(t *testing.T) {
	outside := t.TempDir()
	root := outside + "/root"
	writeFile(t, outside+"/private.txt", "private")
	must(t, os.MkdirAll(root+"/Shop", 0o755))
	for link, target := range map[string]string{
		"relative": "../../private.txt", "absolute": outside + "/private.txt", "folder": "../..", "loop": "loop",
	} {
		must(t, os.Symlink(target, root+"/Shop/"+link))
	}
	e := newExtractor(t, Options{Root: root})
	for _, path := range []string{
		"../../private.txt", `..\..\private.txt`, "absent/../../../private.txt", "relative", "absolute",
		"folder/private.txt", "loop", "file://" + outside + "/private.txt", "a\x00b", strings.Repeat("é", 200),
	} {
		wantSourceFailure(t, e, Location{Directory: "Shop", Path: path}, Refused, "")
	}
	wantSourceFailure(t, e, Location{Directory: "..", Path: "private.txt"}, Refused, "out of")
	wantSourceFailure(t, e, Location{Path: outside + "/private.txt"}, Missing, "no such file")
}

func TestPipesAndFoldersAreRefusedWithoutHanging(t *testing.T) {
	root := t.TempDir()
	must(t, syscall.Mkfifo(root+"/pipe.pdf", 0o644))
	must(t, os.Mkdir(root+"/folder.pdf", 0o755))
	e := newExtractor(t, Options{Root: root})
	wantSourceFailure(t, e, Location{Path: "pipe.pdf"}, Refused, "not a file")
	wantSourceFailure(t, e, Location{Path: "folder.pdf"}, Refused, "not a file")
}

func TestAbsentRootIsTransientButAbsentFileIsMissing(t *testing.T) {
	root := t.TempDir() + "/share"
	e := newExtractor(t, Options{Root: root})
	loc := Location{Directory: "Shop", Path: "guide.txt"}
	wantSourceFailure(t, e, loc, Unreachable, "cannot be opened")

	must(t, os.Mkdir(root, 0o755))
	wantSourceFailure(t, e, loc, Missing, "no such file")
	wantSourceFailure(t, e, Location{Directory: "Shop"}, Missing, "no path")

	writeFile(t, root+"/Shop/guide.txt", "guide")
	_, err := e.Fetch(t.Context(), loc)
	must(t, err)
}

func TestWithoutARootTheFailureNamesTheSetting(t *testing.T) {
	wantSourceFailure(t, newExtractor(t, Options{}), Location{Path: "testdata/manual.pdf"}, Refused, "TIDELTA_ATTACHMENT_ROOT")
}

func TestReplacedFileHasANewVersion(t *testing.T) {
	root := t.TempDir()
	e := newExtractor(t, Options{Root: root})
	loc := Location{Path: "guide.txt"}
	put := func(content string, second int64) string {
		writeFile(t, root+"/guide.txt", content)
		must(t, os.Chtimes(root+"/guide.txt", time.Time{}, time.Unix(second, 0)))
		version, err := e.Version(t.Context(), loc)
		must(t, err)
		fetched, err := e.Fetch(t.Context(), loc)
		must(t, err)
		if fetched.Version != version {
			t.Errorf("Fetch says %q and Version %q", fetched.Version, version)
		}
		return version
	}
	first := put("one", 1000)
	if put("one", 1000) != first || put("two", 999) == first || put("three", 1000) == first {
		t.Error("the version does not follow size and time")
	}
}

func TestFileOverTheLimitIsOversizedButHasAVersion(t *testing.T) {
	root := t.TempDir()
	writeFile(t, root+"/fits", "12345")
	writeFile(t, root+"/over", "123456")
	e := newExtractor(t, Options{Root: root, Limits: Limits{FileBytes: 5}})
	_, err := e.Fetch(t.Context(), Location{Path: "fits"})
	must(t, err)
	_, err = e.Fetch(t.Context(), Location{Path: "over"})
	wantFailure(t, err, Oversized, "5 bytes")
	_, err = e.Version(t.Context(), Location{Path: "over"})
	must(t, err)
}

func TestHungFolderIsUnreachableAndTiesUpFewThreads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := newExtractor(t, Options{Root: t.TempDir()}).files
		var started atomic.Int32
		answer := make(chan struct{})
		for range maxFileCalls + 1 {
			_, err := inTime(t.Context(), files, func() (string, error) {
				started.Add(1)
				<-answer
				return "", nil
			})
			wantFailure(t, err, Unreachable, "limit of 2m0s")
		}
		if started.Load() != maxFileCalls {
			t.Errorf("%d calls hang, want %d", started.Load(), maxFileCalls)
		}
		close(answer)
		_, err := files.fetch(t.Context(), Location{Path: "guide.txt"})
		wantFailure(t, err, Missing, "no such file")
	})
}
