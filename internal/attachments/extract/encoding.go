package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// The detector gives no answer for a few words of Japanese, and is slow on a large file. So it is
// shown a short text several times over, and only the start of a long one.
const minSample, maxSample = 1 << 10, 256 << 10

// webNames turns the detector's names into those that charset.Lookup knows.
var webNames = strings.NewReplacer("CP932", "windows-31j", "CP949", "windows-949")

// encodingOf returns the encoding that a text or its server states, or else the detector's.
func encodingOf(data []byte, claimed string) encoding.Encoding {
	stated, name, certain := charset.DetermineEncoding(data, claimed)
	switch {
	case certain:
		return stated
	case isMostlyUTF8(data): // the detector takes English with one curly quote for Windows-1252
		return unicode.UTF8
	case name != "windows-1252" && name != "utf-8": // those two are also its guesses
		return stated
	}
	sample := bytes.Repeat(data[:min(len(data), maxSample)], 1+minSample/len(data))
	if detected, _ := charset.Lookup(webNames.Replace(chardet.Detect(sample).Charset)); detected != nil {
		return detected
	}
	return stated
}

// isMostlyUTF8 forgives a few stray bytes, such as a © pasted in from an older file.
func isMostlyUTF8(data []byte) bool {
	balance := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance -= 2
		}
		data = data[size:]
	}
	return balance >= 0
}
