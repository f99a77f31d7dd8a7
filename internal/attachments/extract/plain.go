package extract

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"regexp"

	"golang.org/x/net/html/charset"
)

var (
	startsWithTag = regexp.MustCompile(`^[\s\x{FEFF}]*<`)
	// markup matches real HTML tags, but not prose such as "<b 30 degrees" or "<support desk>".
	markup = regexp.MustCompile(`(?i)</[a-z][a-z0-9]*>|<(!doctype|html|head|body|style|br|p|li|div)\s*/?>|<!doctype html|<[a-z][a-z0-9]*\s+[a-z:-]+=`)
)

// readTextual reads plain text and HTML. It is the only parser that uses the declared MIME type: to find the character set,
// and to decide whether a fragment such as "Keep <b>dry</b>" is HTML.
func readTextual(ctx context.Context, content Content, out *textBuffer) error {
	const headBytes = 64 << 10 // how much of the file is searched for HTML tags
	decoder := encodingOf(content.Data, content.MIME).NewDecoder()
	decoded := bufio.NewReaderSize(decoder.Reader(contextReader{ctx, bytes.NewReader(content.Data)}), headBytes)
	head, _ := decoded.Peek(headBytes) // the error is ignored, as the parser below will get it too

	declaresHTML, _ := parseDeclared(content.MIME)
	if (declaresHTML || startsWithTag.Match(head)) && (markup.Match(head) || !bytes.Contains(head, []byte("<"))) {
		return readHTML(decoded, out)
	}
	return readPlain(decoded, out)
}

func readPlain(runes io.RuneReader, out *textBuffer) error {
	for !out.full {
		c, _, err := runes.ReadRune()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fail(Corrupt, "the text cannot be decoded: %v", err)
		}
		out.write(string(c))
	}
	return nil
}

// contextReader stops a parser once its context ends.
type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

func parseDeclared(declared string) (isHTML bool, encoding string) {
	mediaType, params, _ := mime.ParseMediaType(declared)
	_, encoding = charset.Lookup(params["charset"])
	return mediaType == "text/html", encoding
}
