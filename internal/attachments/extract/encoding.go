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

// maxExamined limits how many bytes are used to detect the encoding. The detector takes about a second for this many.
const maxExamined = 8 << 20

// webNames translates encoding names from the detector's spelling to charset.Lookup's.
var webNames = strings.NewReplacer("CP932", "windows-31j", "CP949", "windows-949")

func encodingOf(data []byte, declared string) encoding.Encoding {
	data = data[:min(len(data), maxExamined)]
	stated, name, certain := charset.DetermineEncoding(data, declared)
	switch {
	case certain:
		return stated
	case isMostlyUTF8(data): // the detector below would reject UTF-8 that has a stray byte or very few accents
		return unicode.UTF8
	// Trust an encoding from an HTML meta tag. UTF-8 and Windows-1252 are not trusted, since DetermineEncoding also guesses them.
	case name != "utf-8" && stated != charmap.Windows1252:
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

// isMostlyUTF8 reports whether data is valid UTF-8 except for a few stray bytes, such as a Latin-1 © pasted from another file.
func isMostlyUTF8(data []byte) bool {
	valid := bytes.ToValidUTF8(data, nil)
	stray, continuing := len(data)-len(valid), len(valid)-utf8.RuneCount(valid)
	return continuing >= 2*stray
}
