package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero"
)

// testRuntime lets all tests share one compiled PDFium. Under -race, PDFium is interpreted instead, because compiling it would
// take most of a minute.
var testRuntime = sync.OnceValue(func() wazero.RuntimeConfig {
	config := wazero.NewRuntimeConfig()
	if underRace() {
		config = wazero.NewRuntimeConfigInterpreter()
	}
	return config.WithCompilationCache(wazero.NewCompilationCache())
})

func underRace() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func newExtractor(t testing.TB, opts Options) *Extractor {
	t.Helper()
	e, err := New(opts)
	must(t, err)
	e.pdf.runtime = testRuntime()
	t.Cleanup(func() {
		// Acquire the whole semaphore and never release it, so that the idle timer cannot close the pool a second time.
		must(t, e.pdf.turns.Acquire(context.Background(), pdfsAtOnce))
		if e.pdf.pool != nil {
			must(t, e.pdf.pool.Close())
		}
	})
	return e
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return data
}

func textOf(t *testing.T, e *Extractor, data []byte) string {
	t.Helper()
	text, err := e.Text(t.Context(), Content{Data: data})
	must(t, err)
	return text.Body
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.ReplaceAll(text, "\n", " "), phrase) {
			t.Errorf("%q is not in %q", phrase, text)
		}
	}
}

func wantFailure(t *testing.T, err error, kind Kind, cause string) {
	t.Helper()
	failure, ok := errors.AsType[*Failure](err)
	if !ok || failure.Kind != kind || !strings.Contains(failure.Cause, cause) {
		t.Errorf("got %v, want a failure that is %s and mentions %q", err, kind, cause)
	}
}

func wantTextFailure(t *testing.T, e *Extractor, data []byte, kind Kind, cause string) {
	t.Helper()
	_, err := e.Text(t.Context(), Content{Data: data})
	wantFailure(t, err, kind, cause)
}

func wantSourceFailure(t *testing.T, e *Extractor, loc Location, kind Kind, cause string) {
	t.Helper()
	_, err := e.Version(t.Context(), loc)
	wantFailure(t, err, kind, cause)
	_, err = e.Fetch(t.Context(), loc)
	wantFailure(t, err, kind, cause)
}

func serve(t *testing.T, handler http.HandlerFunc) (url, host string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL, server.Listener.Addr().String()
}

// docxOf builds a DOCX file with the given word/document.xml. others lists further files in the archive:
// name, content, name, ...
func docxOf(t testing.TB, documentXML string, others ...string) []byte {
	t.Helper()
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	for pair := range slices.Chunk(append([]string{"word/document.xml", documentXML}, others...), 2) {
		part, err := archive.Create(pair[0])
		must(t, err)
		_, err = part.Write([]byte(pair[1]))
		must(t, err)
	}
	must(t, archive.Close())
	return buf.Bytes()
}

// Several fixtures contain these phrases.
const accents = "Détartrez la cafetière à l’eau tiède. Größe: 1,5 l."
const scripts = "Инструкция по уходу Οδηγίες χρήσης 取扱説明書"
