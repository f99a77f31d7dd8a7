package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	softHyphen    = '\u00AD'
	byteOrderMark = '\uFEFF'
)

// textBuffer collects a parser's output. It drops control characters, and collapses whitespace to a space or a line feed.
type textBuffer struct {
	limit int
	full  bool // the limit was reached, so parsers may stop
	gap   byte // the separator to write before the next word, if any
	buf   []byte
}

func (b *textBuffer) write(s string) {
	for _, r := range s {
		switch {
		case b.full:
			return
		case r == softHyphen, r == byteOrderMark:
		case r == '\n', r == '\r', r == '\f':
			b.gap = '\n'
		case unicode.IsSpace(r), unicode.IsControl(r), r == utf8.RuneError:
			if b.gap == 0 {
				b.gap = ' '
			}
		default:
			b.add(r)
		}
	}
}

func (b *textBuffer) add(r rune) {
	before := len(b.buf)
	if b.gap != 0 && before > 0 {
		b.buf = append(b.buf, b.gap)
	}
	b.gap = 0
	b.buf = utf8.AppendRune(b.buf, r)
	if len(b.buf) > b.limit {
		b.buf = b.buf[:before]
		b.full = true
	}
}

func (b *textBuffer) text() Text {
	body := norm.NFC.String(string(b.buf))
	if len(body) <= b.limit {
		return Text{Body: body, Truncated: b.full}
	}
	// NFC makes a few characters longer, so cut the text to the limit again.
	return Text{Body: strings.TrimSpace(strings.ToValidUTF8(body[:b.limit], "")), Truncated: true}
}
