package extract

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
)

// readTextual reads plain text and HTML. Only here does the claimed type
// count, for what bytes cannot show: a character set, and that a fragment
// such as "<ul>..." is meant as HTML.
func readTextual(ctx context.Context, content Content, format *mimetype.MIME, out *textBuffer) error {
	encoding, _, certain := charset.DetermineEncoding(content.Data, content.MIME)
	if !certain && utf8.Valid(content.Data) { // the guess is from the first 1,024 bytes alone
		encoding = unicode.UTF8
	}
	decoded := encoding.NewDecoder().Reader(contextReader{ctx, bytes.NewReader(content.Data)})

	if isHTML, _ := claims(content.MIME); isHTML || format.Is("text/html") || format.Is("application/xhtml+xml") {
		return readHTML(decoded, out)
	}
	return readPlain(decoded, out)
}

func readPlain(r io.Reader, out *textBuffer) error {
	runes := bufio.NewReader(r)
	for !out.full {
		c, _, err := runes.ReadRune()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fail(Corrupt, "the text cannot be decoded: %v", err)
		}
		out.write(string(c))
	}
	return nil
}

// contextReader stops a streaming parser when its context ends.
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

// claims returns what a claimed type says: whether it is HTML, and a known character set or "".
func claims(claimed string) (isHTML bool, encoding string) {
	mediaType, params, _ := mime.ParseMediaType(claimed)
	_, encoding = charset.Lookup(params["charset"])
	return mediaType == "text/html", encoding
}
