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

// maxExamined limits the bytes that the encoding detector reads, so that it takes about a second at most.
const maxExamined = 8 << 20

// webNames translates the detector's encoding names for charset.Lookup.
var webNames = strings.NewReplacer("CP932", "windows-31j", "CP949", "windows-949")

func encodingOf(data []byte, declared string) encoding.Encoding {
	data = data[:min(len(data), maxExamined)]
	stated, name, certain := charset.DetermineEncoding(data, declared)
	switch {
	case certain:
		return stated
	case isMostlyUTF8(data): // the detector rules UTF-8 out for one stray byte, or for too few accents
		return unicode.UTF8
	case name != "utf-8" && stated != charmap.Windows1252: // any other result came from a meta tag
		return stated
	}
	detector := chardet.NewUniversalDetector(consts.AllLangFilter)
	detector.MinimumThreshold = 0 // always guess, however short the text
	detector.Feed(data)
	if detected, _ := charset.Lookup(webNames.Replace(detector.GetResult().Charset)); detected != nil {
		return detected
	}
	return stated
}

// isMostlyUTF8 reports whether data is UTF-8 but for a few stray bytes, such as a © pasted from an older file.
func isMostlyUTF8(data []byte) bool {
	valid := bytes.ToValidUTF8(data, nil)
	stray, continuing := len(data)-len(valid), len(valid)-utf8.RuneCount(valid)
	return continuing >= 2*stray
}
