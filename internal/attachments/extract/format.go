package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gabriel-vasile/mimetype"
)

// Edition is the version of the parsers. Increase it whenever a parser's output changes, so that the attachments are read again.
const Edition = 2

const maxNesting = 10

var (
	errTooNested     = fail(Oversized, "it has documents within documents more than %d deep", maxNesting)
	errNeedsPassword = fail(Encrypted, "it needs a password to open; attach a copy without one")
)

// encryptedPackage is the name, in UTF-16, of the stream in which Office wraps a password-protected document.
var encryptedPackage = []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00")

// reading is the state of parsing one attachment. Embedded documents share the attachment's limits.
type reading struct {
	*Extractor
	out      *textBuffer
	unpacked int64 // the total unpacked size of the ZIP archives opened so far, in bytes
	depth    int
	skipped  error // why an embedded document was skipped
}

func (r *reading) parse(ctx context.Context, content Content) error {
	format := mimetype.Detect(content.Data)
	switch {
	case format.Is("application/pdf"):
		return r.pdf.read(ctx, content.Data, r.out)

	case isA(format, "application/zip"):
		archive, err := r.openArchive(content.Data)
		if err != nil {
			return err
		}
		if parts := docxParts(archive); parts != nil {
			return timed(ctx, r.limits.ParseTime, func(ctx context.Context) error { return r.docx(ctx, archive, parts) })
		}

	case format.Is("application/x-ole-storage") && bytes.Contains(content.Data, encryptedPackage):
		return errNeedsPassword

	case isText(format, content.Data):
		return timed(ctx, r.limits.ParseTime, func(ctx context.Context) error {
			if message := asMail(content.Data); message != nil {
				return r.mail(ctx, message)
			}
			return readTextual(ctx, content, r.out)
		})
	}

	if r.tika == nil {
		return fail(Unsupported, "%s is read only through Tika; set TIDELTA_TIKA_URL", format)
	}
	return r.tika.read(ctx, content.Data, r.out)
}

// embedded reads an inner document, such as an email's attachment, and skips it if it is unsupported or encrypted.
func (r *reading) embedded(ctx context.Context, from io.Reader, declared string) error {
	if r.depth == maxNesting {
		return errTooNested
	}
	r.depth++
	defer func() { r.depth-- }()

	data, err := io.ReadAll(io.LimitReader(contextReader{ctx, from}, r.limits.FileBytes+1))
	if err != nil {
		return fail(Corrupt, "a document within it is damaged: %v", err)
	} else if int64(len(data)) > r.limits.FileBytes {
		return tooLarge(r.limits.FileBytes)
	}
	r.out.write("\n")
	err = r.parse(ctx, Content{Data: data, MIME: declared})
	r.out.write("\n")
	if failure, ok := errors.AsType[*Failure](err); ok && (failure.Kind == Unsupported || failure.Kind == Encrypted) {
		r.skipped, err = err, nil
	}
	return err
}

func isA(format *mimetype.MIME, family string) bool {
	return format != nil && (format.Is(family) || isA(format.Parent(), family))
}

func isText(format *mimetype.MIME, data []byte) bool {
	const headBytes = 4 << 10 // enough to tell text from binary
	const bytesPerNUL = 50    // a text file has at most one NUL in this many bytes
	head := data[:min(len(data), headBytes)]
	switch {
	case format.Is("text/rtf"), format.Is("application/postscript"):
		return false // these formats are text, but indexing them would index their markup
	case format.Is("image/svg+xml"), isA(format, "text/xml"):
		return bytes.Contains(bytes.ToLower(head), []byte("<html"))
	}
	// Check the bytes too: the MIME detector misjudges text that has a control character or starts with a signature like "MZ".
	return isA(format, "text/plain") || bytes.Count(head, []byte{0}) <= len(head)/bytesPerNUL && isMostlyUTF8(head)
}

// openArchive opens a ZIP file, unless the unpacked sizes in its headers exceed the limit.
// Checking the headers is enough, because archive/zip never unpacks more bytes than they state.
func (r *reading) openArchive(data []byte) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	// Ignore unsafe file names inside the archive, since nothing is written to disk.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fail(Corrupt, "the document is damaged or incomplete: %v", err)
	}
	for _, part := range archive.File {
		if part.UncompressedSize64 > uint64(r.limits.UnpackedBytes-r.unpacked) {
			return nil, fail(Oversized, "it unpacks to more than the limit of %s", byteSize(r.limits.UnpackedBytes))
		}
		r.unpacked += int64(part.UncompressedSize64)
	}
	return archive, nil
}

// TextKey returns the key under which a file's extracted text is cached. The key also records the declared MIME type, or
// whether Tika is configured, but only for formats whose text depends on that.
func (e *Extractor) TextKey(c Content) string {
	key := fmt.Sprintf("%x %d", c.SHA256, Edition)
	switch format := mimetype.Detect(c.Data); {
	case format.Is("application/pdf"):
		return key
	case isText(format, c.Data) && asMail(c.Data) == nil:
		isHTML, encoding := parseDeclared(c.MIME)
		return fmt.Sprintf("%s %t %s", key, isHTML, encoding)
	}
	return fmt.Sprintf("%s %t", key, e.tika != nil)
}
