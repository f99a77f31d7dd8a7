package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/gabriel-vasile/mimetype"
)

// Office wraps a password-protected DOCX, XLSX or PPTX in its older container,
// as a stream of this name.
var encryptedPackage = []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00")

// parse hands content to the parser of its format.
func (e *Extractor) parse(ctx context.Context, content Content, out *textBuffer) error {
	format := mimetype.Detect(content.Data)
	switch {
	case format.Is("application/pdf"):
		return e.pdf.read(ctx, content.Data, out)

	case isA(format, "application/zip"):
		archive, err := openArchive(content.Data, e.limits.UnpackedBytes)
		if err != nil {
			return err
		}
		if parts := docxParts(archive); parts != nil {
			return timed(ctx, e.limits.ParseTime, func(ctx context.Context) error {
				return readDOCX(ctx, parts, out)
			})
		}

	case format.Is("application/x-ole-storage") && bytes.Contains(content.Data, encryptedPackage):
		return needsPassword()

	case isA(format, "text/plain") && !isForeignMarkup(format):
		return timed(ctx, e.limits.ParseTime, func(ctx context.Context) error {
			return readTextual(ctx, content, format, out)
		})
	}

	if e.tika == nil {
		return fail(Unsupported, "%s is read only through Tika; set TIDELTA_TIKA_URL", format)
	}
	return e.tika.read(ctx, content.Data, out)
}

func isA(format *mimetype.MIME, family string) bool {
	for ; format != nil; format = format.Parent() {
		if format.Is(family) {
			return true
		}
	}
	return false
}

// isForeignMarkup is true of formats that are stored as text but would fill
// the index with their syntax.
func isForeignMarkup(format *mimetype.MIME) bool {
	return format.Is("text/rtf") || format.Is("image/svg+xml") || format.Is("message/rfc822") ||
		isA(format, "text/xml") && !format.Is("application/xhtml+xml")
}

// openArchive trusts the sizes that the archive declares, because archive/zip
// fails a part that unpacks to more.
func openArchive(data []byte, maxUnpacked int64) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written to disk
		return nil, fail(Corrupt, "the document is damaged or incomplete: %v", err)
	}
	room := uint64(maxUnpacked)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, fail(Oversized, "it unpacks to more than the limit of %s", byteSize(maxUnpacked))
		}
		room -= part.UncompressedSize64
	}
	return archive, nil
}

func needsPassword() error {
	return fail(Encrypted, "it needs a password to open; attach a copy without one")
}

// TextKey is equal for contents whose text is equal. The claimed type is part of it only where
// that changes how the bytes are read.
func (c Content) TextKey() string {
	key := hex.EncodeToString(c.SHA256[:])
	if !isA(mimetype.Detect(c.Data), "text/plain") {
		return key
	}
	isHTML, encoding := claims(c.MIME)
	return fmt.Sprintf("%s %t %s", key, isHTML, encoding)
}
