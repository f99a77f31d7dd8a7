package extract

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
)

func TestDOCXGivesEveryPartOnceWithoutTrackedDeletions(t *testing.T) {
	text := textOf(t, newExtractor(t, Options{}), fixture(t, "manual.docx"))
	wantPhrases(t, text, "Use the browning dial", "Voltage 230", "Header of the guide", "Footer of the guide",
		"Footnote about crumbs", "Endnote about bagels")
	if strings.Contains(text, "withdrawn") || strings.Count(text, "Boxed warning") != 1 {
		t.Errorf("got %q", text)
	}
}

func TestDOCXMarkupJoinsAndSeparatesWords(t *testing.T) {
	e := newExtractor(t, Options{})
	for in, want := range map[string]string{
		"<t>a</t><tab/><t>b</t><br/><t>c</t>":                        "a b\nc",
		"<t>XR</t><noBreakHyphen/><t>2</t><softHyphen/><t>00</t>":    "XR-200",
		"<moveFrom><t>old</t></moveFrom><moveTo><t>new</t></moveTo>": "new",
		"<instrText>PAGEREF _Toc1</instrText><t>7</t>":               "7",
		"<t>取</t><rt><t>あつかい</t></rt><rubyBase><t>扱</t></rubyBase>":  "取扱",
	} {
		if got := textOf(t, e, docxOf(t, "<p>"+in+"</p>")); got != want {
			t.Errorf("%s: got %q, want %q", in, got, want)
		}
	}
}

func TestEncryptedAndDamagedDOCXAreToldApart(t *testing.T) {
	e := newExtractor(t, Options{})
	whole := fixture(t, "manual.docx")
	wantTextFailure(t, e, fixture(t, "encrypted.docx"), Encrypted, "password")
	wantTextFailure(t, e, whole[:len(whole)/2], Corrupt, "incomplete")
	wantTextFailure(t, e, docxOf(t, "<p><t>open"), Corrupt, "word/document.xml")
}

func TestArchiveThatUnpacksPastTheLimitIsNotRead(t *testing.T) {
	e := newExtractor(t, Options{TikaURL: forbiddenServer(t), Limits: Limits{UnpackedBytes: 5000}})
	large := docxOf(t, "<p>"+strings.Repeat(" ", 100_000)+"</p>")
	wantTextFailure(t, e, large, Oversized, "unpacks")
	wantTextFailure(t, e, fixture(t, "slides.pptx"), Oversized, "unpacks")

	// Edit the ZIP's central directory, so that it gives too small a size for the last file.
	const sizeOffset = 24
	binary.LittleEndian.PutUint32(large[bytes.LastIndex(large, []byte("PK\x01\x02"))+sizeOffset:], 100)
	wantTextFailure(t, e, large, Corrupt, "damaged")
}

func TestXMLThatWouldFillMemoryIsOversized(t *testing.T) {
	wantTextFailure(t, newExtractor(t, Options{}), docxOf(t, strings.Repeat("<p>", maxXMLDepth+1)), Oversized, "nested")

	err := readWordXML(strings.NewReader("<p"+strings.Repeat(" ", maxXMLToken+1<<16)), &textBuffer{limit: 100})
	wantFailure(t, err, Oversized, "one piece")
}

func TestDOCXGivesItsSmartArt(t *testing.T) {
	docx := docxOf(t, "<p><t>Steps</t></p>", "word/diagrams/data1.xml",
		`<dgm:pt><dgm:t><a:p><a:r><a:t>Fill</a:t></a:r></a:p></dgm:t><dgm:t><a:p><a:r><a:t>Boil</a:t></a:r></a:p></dgm:t></dgm:pt>`)
	if got := textOf(t, newExtractor(t, Options{}), docx); got != "Steps\nFill\nBoil" {
		t.Errorf("got %q", got)
	}
}

func withChunk(t *testing.T, body, name, chunk string) []byte {
	return docxOf(t, body, "word/"+name, chunk, "word/_rels/document.xml.rels",
		`<Relationships><Relationship Type="x/aFChunk" Target="/word/`+name+`"/></Relationships>`)
}

func TestDOCXGivesTheFilesThatWordWouldConvert(t *testing.T) {
	e := newExtractor(t, Options{})
	wantPhrases(t, textOf(t, e, fixture(t, "altchunk.docx")), "Descale monthly")
	for name, chunk := range map[string]string{
		"a.html": "caf&eacute; <b>noir</b>",
		"a.txt":  "café noir",
		"a.docx": string(docxOf(t, "<p><t>café noir</t></p>")),
		"a.mht": "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html; charset=utf-8\n" +
			"Content-Transfer-Encoding: quoted-printable\n\n<p>caf=C3=A9 no=\nir</p>\n--b\nContent-Type: image/png\n\niVBOR\n--b--\n",
	} {
		if got := textOf(t, e, withChunk(t, "<p><t>Menu</t></p>", name, chunk)); got != "Menu\ncafé noir" {
			t.Errorf("%s: got %q", name, got)
		}
	}

	rtf := string(fixture(t, "manual.rtf"))
	wantPhrases(t, textOf(t, e, withChunk(t, "<p><t>Menu</t></p>", "a.rtf", rtf)), "Menu")
	wantTextFailure(t, e, withChunk(t, "<p/>", "a.rtf", rtf), Unsupported, "TIDELTA_TIKA_URL")

	nested := docxOf(t, "<p/>")
	for range maxNesting + 1 {
		nested = withChunk(t, "<p/>", "a.docx", string(nested))
	}
	wantTextFailure(t, e, nested, Oversized, "deep")
}
