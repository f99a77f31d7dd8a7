package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// maxExamined keeps the detector to about a second. It is as much text as is kept by default.
const maxExamined = 8 << 20

// webNames turns the detector's names of encodings into those that charset.Lookup knows.
var webNames = strings.NewReplacer("CP932", "windows-31j", "CP949", "windows-949")

// encodingOf returns the encoding that a text or its server states, or else the detector's.
func encodingOf(data []byte, claimed string) encoding.Encoding {
	data = data[:min(len(data), maxExamined)]
	stated, name, certain := charset.DetermineEncoding(data, claimed)
	switch {
	case certain:
		return stated
	case isMostlyUTF8(data): // the detector rules UTF-8 out for one stray byte, or for too few accents
		return unicode.UTF8
	case name != "utf-8" && stated != charmap.Windows1252: // from a meta tag: the library's own guesses are these two
		return stated
	}
	detector := chardet.NewUniversalDetector(consts.AllLangFilter)
	detector.MinimumThreshold = 0 // its best guess, however short the text
	detector.Feed(data)
	if detected, _ := charset.Lookup(webNames.Replace(detector.GetResult().Charset)); detected != nil {
		return detected
	}
	return stated
}

// isMostlyUTF8 forgives a few stray bytes, such as a © pasted in from an older file.
func isMostlyUTF8(data []byte) bool {
	valid := bytes.ToValidUTF8(data, nil)
	stray, continuing := len(data)-len(valid), len(valid)-utf8.RuneCount(valid)
	return continuing >= 2*stray
}
