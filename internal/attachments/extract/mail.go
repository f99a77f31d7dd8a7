package extract

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"strings"

	"golang.org/x/net/html/charset"
)

// asMail parses a saved e-mail or web archive (MHT), and returns nil for anything else. It requires a Content-Type header, so
// that a plain text letter that starts with "From:" and "To:" is not mistaken for an e-mail.
func asMail(data []byte) *mail.Message {
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil || message.Header.Get("Content-Type") == "" {
		return nil
	}
	return message
}

func (r *reading) mail(ctx context.Context, message *mail.Message) error {
	subject, _ := (&mime.WordDecoder{CharsetReader: charset.NewReaderLabel}).DecodeHeader(message.Header.Get("Subject"))
	r.out.write(subject + "\n")
	return r.mailPart(ctx, message.Header, message.Body, 0)
}

func (r *reading) mailPart(ctx context.Context, header mail.Header, body io.Reader, depth int) error {
	declared := header.Get("Content-Type")
	mediaType, params, _ := mime.ParseMediaType(declared)
	switch {
	case strings.HasPrefix(mediaType, "image/"), mediaType == "text/css", strings.HasSuffix(mediaType, "javascript"):
		return nil
	case depth > maxNesting:
		return errTooNested
	case strings.HasPrefix(mediaType, "multipart/"):
		for parts := multipart.NewReader(body, params["boundary"]); !r.out.full; {
			part, err := parts.NextRawPart()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return fail(Corrupt, "the message is damaged or incomplete: %v", err)
			}
			if err := r.mailPart(ctx, mail.Header(part.Header), part, depth+1); err != nil {
				return err
			}
		}
		return nil
	}

	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	return r.embedded(ctx, body, declared)
}
