package adopt

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// folder writes files into a temporary folder, and returns its path. The arguments alternate names and contents.
func folder(t *testing.T, files ...string) string {
	root := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		testbed.Must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		testbed.Must(t, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
	return root
}

func example(t *testing.T, path string) string {
	text, err := os.ReadFile(testbed.Path("examples", path))
	testbed.Must(t, err)
	return string(text)
}

func expectText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in\n%.5000s", want, text)
		}
	}
}
