package extract

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"tidelta/internal/testing/testbed"
)

var tikaFixtures = map[string]string{
	"manual.doc":  "brackenspool",
	"manual.odt":  "ombertwine",
	"manual.rtf":  "larkspindle",
	"parts.xlsx":  "cobblewhisk",
	"slides.pptx": "tansyrivet",
}

func withRealTika(t *testing.T, limits Limits) *Extractor {
	t.Helper()
	url := testbed.Setting(t, "TEST_TIKA_URL")
	resp, err := http.Get(url + "/version")
	if err != nil {
		t.Fatalf("Tika is not running; run `scripts/services start tika`, or set TEST_TIKA_URL: %v", err)
	}
	resp.Body.Close()
	return newExtractor(t, Options{TikaURL: url, Limits: limits})
}

func TestTikaReadsTheOtherOfficeFormats(t *testing.T) {
	e := withRealTika(t, Limits{})
	for name, word := range tikaFixtures {
		t.Run(name, func(t *testing.T) {
			text := textOf(t, e, fixture(t, name))
			wantPhrases(t, text, word, accents)
			checkPromises(t, text, e.limits.TextBytes)
		})
	}
}

func TestTikasFailuresAreSorted(t *testing.T) {
	e := withRealTika(t, Limits{})
	wantTextFailure(t, e, fixture(t, "encrypted.odt"), Encrypted, "password")
	wantTextFailure(t, e, fixture(t, "manual.doc")[:2000], Corrupt, "Tika cannot read it")
	wantTextFailure(t, e, []byte("\x01\x02\x03\x00\x04 no format"), Unsupported, "does not know")
}

func TestTikasTextIsCutAtTheLimit(t *testing.T) {
	e := withRealTika(t, Limits{TextBytes: 500})
	text, err := e.Text(t.Context(), Content{Data: []byte(`{\rtf1 ` + strings.Repeat(`Care guide\par `, 200) + "}")})
	if err != nil || !text.Truncated || !strings.HasPrefix(text.Body, "Care guide") {
		t.Errorf("got %+v, %v", text, err)
	}
}

func TestTikaOutageIsTransient(t *testing.T) {
	forbidden := forbiddenServer(t)
	for name, handler := range map[string]http.HandlerFunc{
		"restarting":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"dying":       func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"not Tika":    func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"other keys":  func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `[{"text":"a"}]`) },
		"redirecting": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, forbidden, http.StatusFound) },
		"stalled": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			url, _ := serve(t, handler)
			e := newExtractor(t, Options{TikaURL: url, Limits: Limits{ParseTime: 200 * time.Millisecond}})
			wantTextFailure(t, e, fixture(t, "manual.rtf"), Unreachable, "Tika")
		})
	}
}

func TestBuiltInFormatsNeverGoToTika(t *testing.T) {
	e := newExtractor(t, Options{TikaURL: forbiddenServer(t)})
	for _, name := range []string{"manual.docx", "manual.html", "utf16.txt"} {
		textOf(t, e, fixture(t, name))
	}
}
