package extract

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
)

func TestContentDecidesTheFormatWhateverTypeIsDeclared(t *testing.T) {
	e := newExtractor(t, Options{})
	for name, phrases := range map[string][]string{
		"manual.pdf":       {"the quillfrost filter", accents},
		"manual.docx":      {"the thistlegrommet tray", accents, scripts},
		"manual.html":      {"the glimmerwadding with", accents, scripts},
		"utf8-bom.txt":     {"the pewterglint with", accents, scripts},
		"utf16.txt":        {"the sorrelquoin with", accents, scripts},
		"late-meta.html":   {"Пустой чайник"},
		"mixed-utf8.txt":   {"Détartrage mensuel. Größe."},
		"sjis.txt":         {"取扱説明書 ケトルを火にかけないでください。"},
		"angle.txt":        {"at <b 30 degrees. Contact <support desk> for spares. Load <max 5 kg and height >2 m."},
		"letter.txt":       {"From: Fernwick support", "Stop using the lid."},
		"windows-1252.txt": {"the wickerfathom with", accents, "20 €"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, declared := range []string{"", "application/pdf", "text/html", "PDF;;"} {
				text, err := e.Text(t.Context(), Content{Data: fixture(t, name), MIME: declared})
				must(t, err)
				wantPhrases(t, text.Body, phrases...)
				checkPromises(t, text.Body, e.limits.TextBytes)
			}
		})
	}
}

func TestTextAndHTMLComeOutAsAReaderSeesThem(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	utf16Page, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("<html><p>café</p>")
	must(t, err)
	e := newExtractor(t, Options{})
	for _, c := range []struct{ name, declared, in, want string }{
		{"empty file", "", "", ""},
		{"line ends and blanks", "", " a \r\n\r\n b\t\u00a0c\rd ", "a\nb c\nd"},
		{"decomposed accent", "", "cafe\u0301", "café"},
		{"NUL and soft hyphen", "", "\ufeffa\x00b de\u00adscale", "a b descale"},
		{"late accent in UTF-8", "", long + " café", long + " café"},
		{"late accent in Windows-1252", "", long + " caf\xe9 \x80", long + " café €"},
		{"late accent in a UTF-8 CSV", "text/csv", strings.Repeat("a,b\n", 2000) + "é,ü\n", strings.Repeat("a,b\n", 2000) + "é,ü"},
		{"UTF-16 big-endian", "", "\xfe\xff\x00a\x00\xe9", "aé"},
		{"charset from the server", "text/plain; charset=windows-1251", "\xf7\xe0\xe9 ok", "чай ok"},
		{"CSV", "", "part,note\nlid,<5 mm>\n", "part,note\nlid,<5 mm>"},
		{"charset in the page", "", "<html><meta charset=windows-1251><p>\xf7\xe0\xe9</p>", "чай"},
		{"Latin-1 stated in the page", "", "<html><meta charset=iso-8859-1><p>Gr\xf6\xdfe: 5 m\xb2</p>", "Größe: 5 m²"},
		{"page in UTF-16", "text/html", utf16Page, "café"},
		{"inline and block tags", "", "<html><title>T</title>de<b>scal</b>e<td>a<td>b<br>caf&eacute;", "T\ndescale\na\nb\ncafé"},
		{"unseen parts", "", "<html><style>p{}</style><script>a<b</script><!-- c --><template><p>d</template><noscript><p>seen</noscript>", "seen"},
		{"fragment with no type", "", "<ul><li>one<li>two", "one\ntwo"},
		{"page in UTF-16 with no type", "", utf16Page, "café"},
		{"text that starts like a tag", "", "<b 30 degrees, ask <support desk>", "<b 30 degrees, ask <support desk>"},
		{"text that starts like a program", "", "MZ-80 spares", "MZ-80 spares"},
		{"text with an early NUL", "", "lid\x00 " + long, "lid " + long},
		{"text with an end-of-file mark", "", "lid\r\n\x1a", "lid"},
		{"XHTML with a drawing", "", `<?xml version="1.0"?><html><svg xmlns="http://www.w3.org/2000/svg"/><p>one</p></html>`, "one"},
		{"saved mail", "", "From: a\nSubject: =?utf-8?q?caf=C3=A9?=\nContent-Type: text/plain\nContent-Transfer-Encoding: base64\n\nbGlk\n", "café\nlid"},
		{"fragment", "text/html", "<ul><li>one<li>two", "one\ntwo"},
		{"XHTML", "", `<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>one</p></html>`, "one"},
	} {
		text, err := e.Text(t.Context(), Content{Data: []byte(c.in), MIME: c.declared})
		if err != nil || text.Body != c.want {
			t.Errorf("%s: got %.80q, %v; want %.80q", c.name, text.Body, err, c.want)
		}
	}
}

func TestTextIsTheSameInTheUsualEncodingsOfItsLanguage(t *testing.T) {
	e := newExtractor(t, Options{})
	english := strings.Repeat("Rinse the kettle before use, and dry it with the cloth. ", 30)
	for text, labels := range map[string]string{
		english + "Don’t.": "windows-1252",
		english + "Café":   "windows-1252",
		english + "30 °C":  "windows-1252",
		"© 2020":           "windows-1252",
		"été":              "windows-1252",
		"The maker’s “best” kettle – now 20 €":                    "windows-1252",
		"Größe und Gewicht des Wasserkochers für die Küche":       "windows-1252",
		"Détartrez la cafetière à l’eau tiède une fois par mois.": "windows-1252",
		"¿Cómo se limpia? Añada agua fría y jabón.":               "windows-1252",
		"Пустой чайник нельзя ставить на огонь. Налейте воду.":    "windows-1251 koi8-r",
		"Οδηγίες χρήσης για τον βραστήρα και το καπάκι":           "windows-1253",
		"取扱説明書①ケトルを火にかけないでください。":                                  "shift_jis",
		"使用说明书：请不要把空水壶放在火上。每个月清洗一次。":                              "gbk",
		"사용 설명서 빈 주전자를 불에 올리지 마십시오.":                              "euc-kr",
	} {
		for label := range strings.FieldsSeq("utf-8 " + labels) {
			encoding, _ := charset.Lookup(label)
			saved, err := encoding.NewEncoder().Bytes([]byte(text))
			must(t, err)
			if got := textOf(t, e, saved); got != text {
				t.Errorf("%s: got …%q", label, got[max(0, len(got)-80):])
			}
		}
	}
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	e := newExtractor(t, Options{Limits: Limits{TextBytes: 5}})
	for in, want := range map[string]Text{
		"abcde\n": {Body: "abcde"},
		"éééé":    {Body: "éé", Truncated: true},
		"abcd ef": {Body: "abcd", Truncated: true},
		"\u0958":  {Body: "\u0915", Truncated: true}, // Unicode's NFC form splits this character in two, and only one fits
	} {
		if got, err := e.Text(t.Context(), Content{Data: []byte(in)}); err != nil || got != want {
			t.Errorf("%q: got %+v, %v; want %+v", in, got, err, want)
		}
	}
}

func TestParsingPastTheTimeLimitIsPermanent(t *testing.T) {
	e := newExtractor(t, Options{})
	e.limits.ParseTime = -time.Second // the timeout has passed before parsing starts
	for _, name := range []string{"manual.docx", "manual.html", "utf16.txt"} {
		wantTextFailure(t, e, fixture(t, name), Oversized, "takes longer")
	}
}

func TestOtherFormatsAreUnsupportedWithoutTika(t *testing.T) {
	e := newExtractor(t, Options{})
	for name := range tikaFixtures {
		wantTextFailure(t, e, fixture(t, name), Unsupported, "TIDELTA_TIKA_URL")
	}
}

func TestEveryKindIsTransientMissingOrPermanent(t *testing.T) {
	for _, kind := range []Kind{Unreachable, Missing, Encrypted, Corrupt, Oversized, Unsupported, Refused} {
		f := &Failure{Kind: kind}
		if f.Transient() != (kind == Unreachable) || f.Permanent() == (f.Transient() || kind == Missing) {
			t.Errorf("%s: transient %v, permanent %v", kind, f.Transient(), f.Permanent())
		}
	}
}
