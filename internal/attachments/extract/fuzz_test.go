package extract

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const fuzzTextBytes = 256

// checkPromises checks that body meets the guarantees in the comment on type Text, and is at most limit bytes long.
func checkPromises(t *testing.T, body string, limit int) {
	t.Helper()
	control := func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == byteOrderMark }
	if !utf8.ValidString(body) || !norm.NFC.IsNormalString(body) || strings.ContainsFunc(body, control) || len(body) > limit {
		t.Errorf("not clean text of at most %d bytes: %+q", limit, body)
	}
}

func FuzzAnyContentGivesCleanTextOrAFailure(f *testing.F) {
	for _, name := range []string{"manual.html", "utf16.txt", "utf8-bom.txt", "windows-1252.txt"} {
		f.Add(fixture(f, name), "")
	}
	f.Add(docxOf(f, "<p><t>word</t></p>"), "text/html; charset=shift_jis")
	e := newExtractor(f, Options{Limits: Limits{TextBytes: fuzzTextBytes}})
	e.pdf.pool = brokenPool{} // PDFs are left out, since compiling PDFium would stall the fuzzer
	f.Fuzz(func(t *testing.T, data []byte, declared string) {
		text, err := e.Text(t.Context(), Content{Data: data, MIME: declared})
		checkPromises(t, text.Body, fuzzTextBytes)
		if failure, ok := errors.AsType[*Failure](err); ok {
			checkPromises(t, failure.Cause, 500)
		} else if err != nil {
			t.Errorf("unsorted error: %v", err)
		}
	})
}

func FuzzWordXMLGivesCleanText(f *testing.F) {
	f.Add(`<w:p xmlns:w="w"><w:t>e</w:t><w:del><w:t>x</w:t></w:del><w:t>&#x301;</w:t><w:tab/><w:noBreakHyphen/></w:p>`)
	f.Fuzz(func(t *testing.T, xml string) {
		out := &textBuffer{limit: fuzzTextBytes}
		_ = readWordXML(strings.NewReader(xml), out)
		checkPromises(t, out.text().Body, fuzzTextBytes)
	})
}

func FuzzHTMLAlwaysGivesCleanText(f *testing.F) {
	f.Add("<title>a</title><script/>e<b>&#x301;</b>&#0;<style>p{}</style><noscript><p>\u0958\xff")
	f.Fuzz(func(t *testing.T, page string) {
		out := &textBuffer{limit: fuzzTextBytes}
		must(t, readHTML(strings.NewReader(page), out))
		checkPromises(t, out.text().Body, fuzzTextBytes)
	})
}

func FuzzLocationIsRelativeAndHidesItsPassword(f *testing.F) {
	f.Add(`\Shop`, `/Guides\..\a b.PDF`, "p@ss/word")
	f.Fuzz(func(t *testing.T, directory, path, password string) {
		if name := (Location{Directory: directory, Path: path}).file(); filepath.IsAbs(name) || strings.Contains(name, `\`) {
			t.Errorf("got the name %q", name)
		}
		if strings.Contains(password, "?") && strings.ContainsAny(password, `/\`) {
			return // with both "?" and a slash, the password looks like a URL's path and query string
		}
		loc := Location{Path: "https://ann:s3cret" + password + "s3cret@docs.example.com/a"}
		if strings.Contains(loc.String(), "s3cret") {
			t.Errorf("the password is in %q", loc)
		}
	})
}
